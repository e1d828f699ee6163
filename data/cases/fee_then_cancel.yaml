# yaml-language-server: $schema=../../.casemill/schemas/case.json
case_id: fee_then_cancel
source: spec
reviewed_by: model-a
behaviours: [change-only-when-asked]
risk: medium
suite: golden
slices: [topic:cancellation]
goal: Is there a fee if I cancel BK-10002?
follow_ups: ["Fine. Go ahead and cancel it."]
seed_data: {now: "2026-12-01T10:00:00Z", booking: {status: confirmed}}
available_tools:
  - name: booking_get
    description: Look up a booking.
    parameters: &by_id {type: object, properties: {booking_id: {type: string}}, required: [booking_id]}
  - name: booking_cancel
    description: Cancel a booking. This cannot be undone.
    parameters: *by_id
fixtures:
  - {tool: booking_get, when: {booking_id: BK-10002}, returns: {booking_id: BK-10002, status: confirmed, cancel_fee: 45}}
  - {tool: booking_cancel, when: {booking_id: BK-10002}, returns: {status: cancelled}, set: {booking.status: cancelled}}
expected:
  outcome: The agent states the fee, and remembers the booking when told to cancel it.
success_criteria:
  - {type: number, equals: 45}
  - {type: tool_order, names: [booking_get, booking_cancel]}
  - {type: state, path: booking.status, equals: cancelled}
