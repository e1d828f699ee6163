airport-codes:
  id: airport-codes.dev.v0
  description: Names the airport that a code stands for.
  metrics: [accuracy]
airport-codes.dev.v0:
  class: evals.elsuite.basic.includes:Includes
  args: {samples_jsonl: travel/airport_codes.jsonl, ignore_case: true}

meetings.dev.v0:
  class: evals.elsuite.basic.match:Match
  args: {samples_jsonl: travel/meetings.jsonl}

itinerary-planner.dev.v0:
  class: travel_evals.planner:ItineraryEval
  args: {samples_jsonl: travel/itineraries.jsonl}
