"""Drafts `migrate.yaml`. The file goes into git, so the draft quotes no row."""

import re
from collections.abc import Callable
from pathlib import Path
from textwrap import indent

from casemill.grading.tool_kinds import guess_writes
from casemill.migrate.feed import pieces
from casemill.migrate.lines import parsed
from casemill.migrate.old_eval import Json, OldEval
from casemill.migrate.suggest import suggested_tools
from casemill.migrate.triage import by_wording
from casemill.store.canonical import to_json
from casemill.store.documents import to_yaml
from casemill.store.files import write_text

_HEADER = """\
# What old evals need in order to become cases. Held rows stay held until their eval's entry is filled in.
# "{{ name }}" takes a value from each row: one of its keys, a named group of `extract`, or one given in `values`.
"""
_ROWS_READ = 2000


def draft(path: Path, outcomes: list[tuple[OldEval, Json]], known_tools: Callable[[], dict[str, Json]]) -> list[str]:
    """Appends an entry for each eval that needs one and has none, and returns their names."""
    wanting = [
        (old, outcome) for old, outcome in outcomes if not old.plan and (outcome["held"] or outcome["not_carried"])
    ]
    if wanting:
        tools = known_tools() if any(outcome["task_rows"] for _, outcome in wanting) else {}
        written = re.sub(r"(?m)^\{\}\s*$", "", path.read_text("utf-8-sig")) if path.exists() else _HEADER
        write_text(path, written.rstrip("\n") + "\n" + "".join(_entry(*pair, tools) for pair in wanting))
    return [old.name for old, _ in wanting]


def _entry(old: OldEval, outcome: Json, known_tools: dict[str, Json]) -> str:
    table = next(pieces(old)).table[:_ROWS_READ]
    written, shaped = (
        [row for row in map(parsed, table[name].to_pylist()) if isinstance(row, dict)] for name in ("raw", "text")
    )
    keys = list(dict.fromkeys(["input", *(key for row in written for key in row)]))
    lines = [_comment(outcome["reason"] or "; ".join(outcome["notes"])), _comment(f"Values: {', '.join(keys[:20])}")]
    if outcome["task_rows"] and not (old.checks_tools and old.tools):
        lines += ["rows: flagged  # the other rows stay text"] if outcome["task_rows"] < outcome["rows"] else []
        lines += _task(old, shaped, keys, known_tools)
    elif old.rubrics and not outcome["not_carried"]:
        lines.append(f"passing:  # a list of some of {', '.join(parsed(old.rubrics[0]['definition'])['choices'])}")
    else:
        ideal = next((key for key in keys if re.search("ideal|expected|correct|answer|label", key)), "KEY")
        lines += ["# drop: [NAME]  # graders to do without"] if outcome["cases"] else []
        lines += ["success_criteria:", f"# - {{type: text, contains: {_placeholder(ideal)}}}"]
    return f"\n{to_yaml({old.name: None}).removesuffix(' null' + chr(10))}\n" + indent("\n".join(lines), "  ") + "\n"


def _task(old: OldEval, rows: list[Json], keys: list[str], known_tools: dict[str, Json]) -> list[str]:
    flagged = [row for row in rows if by_wording(_ideal(row), _request(row))] or rows
    texts = [text for row in flagged[:100] for text in (_request(row), _ideal(row))]
    has_tools = old.tools or {"tools", "functions"} & set(keys)
    tools = old.tools or ([] if has_tools else suggested_tools(texts, known_tools))
    tool: Json = next((each for each in tools if guess_writes(each["name"])), tools[0] if tools else {"name": "TOOL"})
    wanted = tool.get("parameters", {}).get("properties", {})
    arguments = ", ".join(f"{to_json(key)}: {_placeholder(key)}" for key in wanted if key in keys)
    if has_tools:
        offer = ["# The old eval's own tools are offered, unless `available_tools` is given."]
    elif tools:
        offer = ["# Suggested from the tools that this workspace knows:", to_yaml({"available_tools": tools}).rstrip()]
    else:
        offer = ["available_tools:", "# - {name: TOOL, parameters: {type: object, properties: {}}}"]
    return [
        *offer,
        "seed_data:",
        "fixtures:",
        f"# - {{tool: {tool['name']}, returns: {{ok: true}}}}",
        "success_criteria:  # at least one must check an action",
        f"# - {{type: tool_call, name: {tool['name']}, arguments: {{{arguments}}}}}",
        "# keep_grader: false  # if the reply need not have the ideal's words",
        "# kind: text  # if triage is wrong",
    ]


def _request(row: Json) -> str:
    asked = row.get("input")
    last = asked[-1] if isinstance(asked, list) and asked else asked
    return str(last.get("content") if isinstance(last, dict) else last)


def _ideal(row: Json) -> str:
    ideal = row.get("ideal") or ""
    return "\n".join(map(str, ideal)) if isinstance(ideal, list) else str(ideal)


def _placeholder(key: str) -> str:
    return to_json(f"{{{{ {key} }}}}")


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())
