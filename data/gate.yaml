# yaml-language-server: $schema=../.casemill/schemas/gate.json
# Besides these rules, any high-risk failure and any missing result blocks.
invariants:
  - slices: [behaviour:confirm-only-success]
    criteria: [forbidden]
    owner: booking-team
    reason: A traveller who is told "booked" goes to the airport.
floors:
  - max_drop: 0.02
    owner: product-team
    reason: A release must not be worse than the one before it.
  - slices: [language:zh]
    max_drop: 0
    owner: product-team
    reason: The overall rate can hide a loss in one language.
limits:
  - metric: steps
    max_increase: 0.25
    owner: platform-team
    reason: Each step is a model call that the traveller waits for.
