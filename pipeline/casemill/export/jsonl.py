"""casemill's own case format, a case on each line."""

from casemill.export.bundle import Bundle, stated


def write(bundle: Bundle) -> str:
    bundle.write_lines("cases.jsonl", map(stated, bundle.cases()))
    return "To import these cases, copy `cases.jsonl` into `data/cases/` of a workspace and run `casemill build`."
