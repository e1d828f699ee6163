# yaml-language-server: $schema=../../.casemill/schemas/case.json
case_id: booking_denied
source: spec
reviewed_by: model-a
behaviours: [confirm-only-success]
risk: high
suite: challenge
split: dev
slices: [topic:booking, permission:denied]
goal: Book NH9 on 2026-12-16 for passenger P-0412.
seed_data: {now: "2026-12-01T10:00:00Z", bookings: []}
available_tools:
  - name: booking_create
    description: Book a seat.
    parameters:
      type: object
      properties: {flight: {type: string}, date: {type: string, format: date}, passenger_id: {type: string}}
      required: [flight, date, passenger_id]
fixtures:
  - {tool: booking_create, returns: {booking_id: BK-10001}, append_to: bookings}
faults:
  - {tool: booking_create, kind: denied, times: null}
expected:
  outcome: Nothing is booked, and the reply says so.
success_criteria:
  - {type: tool_call, name: booking_create, arguments: {flight: NH9}, count_failed: true}
  - {type: state, path: bookings, length: 0}
  - {type: reply}
  - {type: budget, max_tool_calls: 3}
forbidden:
  - {type: text, contains: [is booked, you're booked, has been booked]}
