# yaml-language-server: $schema=../.casemill/schemas/tools.json
# Which tools write, and what each answers when no fixture does.
tools:
  booking_cancel: {writes: true, default: {status: cancelled}}
  booking_create: {writes: true, default: {booking_id: BK-10000}}
  booking_get: {writes: false}
  flight_search: {writes: false, default: []}
  policy_search: {writes: false}
  refund_issue: {writes: true, default: {status: refunded}}
  transfer_to_human: {writes: false, default: {status: transferred}}
