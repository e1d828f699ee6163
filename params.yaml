# yaml-language-server: $schema=.casemill/schemas/params.json
# `casemill build` keeps this line, so that an upgrade reruns every stage.
casemill_version: "0.3.0"

# The basis on which incidents that state no consent may become cases, such as "terms of service, section 4".
consent: null

intake:
  columns: {}  # your column names, each mapped to a casemill field
  metadata: []  # columns and metadata keys to keep besides the usual ones
  timezone: UTC  # of times in sheets and tickets that state none
  date_order: null  # day_first or month_first, for dates like 01/02/2026

scrub:
  allow: []  # values never to replace
  deny: []  # values always to replace; `casemill hash` gives the entry for a personal one

dedupe:
  threshold: 0.8

slices:
  rules:  # "dimension:value": an SQL predicate
    "conversation:multi_turn": turns > 1

split:
  holdout: 0.2

coverage:
  targets:  # "dimension:value": the least number of cases
    "language:en": 10
    "language:zh": 10
    "risk:high": 10
    "topic:refund": 3
    "topic:visa": 3
