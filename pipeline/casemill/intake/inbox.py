"""The inbox's files, as whole incidents with their annotations."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from casemill.grading.trace import looks_like_error
from casemill.store.canonical import fingerprint
from casemill.store.files import visible_files
from casemill_schemas.params.intake import IntakeParams
from casemill_schemas.records import Bundle, Reject


def read_inbox(folder: Path, params: IntakeParams) -> Iterator[Bundle | Reject]:
    incidents: dict[str, Any] = {}
    annotations: dict[str, list[Any]] = defaultdict(list)
    for path in visible_files(folder):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".csv":
            with path.open(encoding="utf-8-sig", newline="") as file:
                for line, row in enumerate(csv.DictReader(file), 2):
                    try:
                        annotations[row["incident_id"]].append(_annotation(row) | {"file": name, "line": line})
                    except ValueError:
                        yield Reject(file=name, line=line, stage="intake", reason="a cell cannot be read")
            continue
        for line, text in enumerate(path.read_bytes().splitlines(), 1):
            try:
                incident = _incident(orjson.loads(text)) | {"file": name, "line": line}
                incidents[incident["incident_id"]] = incident
            except (ValueError, KeyError):
                yield Reject(file=name, line=line, stage="intake", reason="not valid JSON")
    for key in sorted(incidents):
        yield Bundle(incidents[key], annotations.pop(key, []))
    for key in sorted(annotations):
        yield Bundle(None, annotations[key])


def _incident(record: Any) -> Any:
    messages = record.get("messages") or [
        {"role": "user", "content": record["input"]},
        {"role": "assistant", "content": record.get("output")},
    ]
    names = {}
    for message in messages:
        message.setdefault("content", None)
        names.update({call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())})
        if message["role"] == "tool":
            message.setdefault("name", names[message["tool_call_id"]])
    signals = ["error"] * bool(record.get("error"))
    signals += ["tool_error"] * any(looks_like_error(each["content"]) for each in messages if each["role"] == "tool")
    return {
        "incident_id": str(record.get("id") or fingerprint(record)[:16]),
        "format": "plain",
        "messages": messages,
        "tools": [tool.get("function", tool) for tool in record.get("tools", ())],
        **({"signals": signals} if signals else {}),
        **{key: record[key] for key in ("time", "consent", "error", "metadata", "session_id") if key in record},
    }


def _annotation(row: Any) -> Any:
    row = {key: value for key, value in row.items() if value}
    for key in {"must_contain", "must_not_contain", "slices", "behaviours", "expected_tools", "forbidden_tools"} & set(
        row
    ):
        cell = row[key]
        row[key] = orjson.loads(cell) if cell.startswith("[") else [part.strip() for part in cell.split(";")]
        if key.endswith("tools"):
            row[key] = [{"name": each} if isinstance(each, str) else each for each in row[key]]
    if "failed_turn" in row:
        row["failed_turn"] = int(row["failed_turn"])
    if "consent" in row:
        row["consent"] = {"true": True, "yes": True, "false": False, "no": False}.get(row["consent"], row["consent"])
    return row
