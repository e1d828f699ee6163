# Outputs persist so that a failed stage leaves the last good ones. Stages replace them whole and never read them back.
stages:
  # Writes nothing. DVC would overlook a misspelt section, or report only the one that is missing.
  params:
    cmd: casemill stage params
    params:
      - params.yaml:

  scrub:
    cmd: casemill stage scrub
    deps:
      - data/inbox
      - data/archive
    params:
      - casemill_version
      - intake
      - scrub
    outs:
      - data/build/scrub: {persist: true}
    metrics:
      - data/build/scrub.json: {persist: true}

  migrate:
    cmd: casemill stage migrate
    deps:
      - data/legacy
    params:
      - casemill_version
    outs:
      - data/build/migrate: {persist: true}
    metrics:
      - data/build/migrate.json: {persist: true}

  validate:
    cmd: casemill stage validate
    deps:
      - data/build/scrub
      - data/build/migrate
      - data/archive
      - data/cases
      - data/spec.yaml
      - data/tools.yaml
    params:
      - casemill_version
      - consent
      - scrub
    outs:
      - data/build/validate: {persist: true}
    metrics:
      - data/build/validate.json: {persist: true}

  dedupe:
    cmd: casemill stage dedupe
    deps:
      - data/build/validate
      - data/archive
      - data/cases
    params:
      - casemill_version
      - dedupe
    outs:
      - data/build/dedupe: {persist: true}
    metrics:
      - data/build/dedupe.json: {persist: true}

  tag:
    cmd: casemill stage tag
    deps:
      - data/build/validate
      - data/build/dedupe
    params:
      - casemill_version
      - slices
    outs:
      - data/build/tag: {persist: true}
    metrics:
      - data/build/tag.json: {persist: true}

  split:
    cmd: casemill stage split
    deps:
      - data/build/validate
      - data/build/dedupe
      - data/build/tag
    params:
      - casemill_version
      - split
    outs:
      - data/build/split: {persist: true}
    metrics:
      - data/build/split.json: {persist: true}

  freeze:
    cmd: casemill stage freeze
    deps:
      - data/build/validate
      - data/build/dedupe
      - data/build/split
    params:
      - casemill_version
      - scrub
    outs:
      - data/dataset: {persist: true}
      - data/build/freeze: {persist: true}
    metrics:
      - data/build/freeze.json: {persist: true}

  report:
    cmd: casemill stage report
    deps:
      - data/dataset
      - data/build/migrate
      - data/build/validate
      - data/build/dedupe
      - data/build/tag
      - data/build/freeze
      - data/spec.yaml
      - data/versions
    params:
      - casemill_version
      - slices
      - split
      - coverage
    outs:
      - data/reports: {persist: true}
    metrics:
      - data/build/report.json: {persist: true}
