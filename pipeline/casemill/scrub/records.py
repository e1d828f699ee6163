"""The texts of a record, in the order that numbers their values, and what is left of a record without consent."""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import orjson

from casemill.scrub.answers import answer_key
from casemill.scrub.reading import TOOLS, Text
from casemill.scrub.weighing import TERSE
from casemill.store.canonical import to_json
from casemill_schemas.params.scrub import ScrubParams

Record = dict[str, Any]
Change = Callable[[str, Text], str]
"""Given the coarse name of a field and its text, the text to put there."""

NAMING_KEYS = ("incident_id", "aliases", "session_id", "ticket_ids", "group", "file")
"""These must read the same in every incident, so they become hashes and not surrogates."""
_WITHOUT_TEXT = frozenset({*NAMING_KEYS, "format", "stage", "time", "signals", "reviewer", "decision", "unlinked"})
_WITHOUT_CONSENT = ("incident_id", "format", "file", "line", "records", "aliases", "time", "reviewer", "decision")
_MESSAGE_FIELDS = {"system": "system", "user": "user", "assistant": "assistant", "tool": "tool_result"}
_GENERATED_ID = re.compile(r"(?:call|toolu|tooluse|fc)[_-][\w-]{16,}|[a-z_]{0,8}\d{1,4}")


def map_texts(record: Mapping[str, Any], change: Change) -> Record:
    """A copy with each text changed. A key that is not known to be free of text counts as text."""
    copy = dict(record)
    if record.get("tools"):
        # First, as a model sees them. Their example values then have the same surrogates in every incident.
        copy |= _map_value({"tools": record["tools"]}, "tools", change, TOOLS)
    if "messages" in record:
        messages: list[Record] = [{}, *record["messages"]]
        copy["messages"] = [_map_message(message, before, change) for before, message in pairwise(messages)]
    for key in sorted(record.keys() - _WITHOUT_TEXT - {"messages", "tools"}):
        if key in ("expected_tools", "forbidden_tools"):
            # Each key of a call apart, so that arguments are read exactly as recorded ones are.
            copy[key] = [_map_call(call, "annotation", change) for call in record[key]]
        elif key == "reason" and "stage" in record:
            copy[key] = change("metadata", Text(record[key], TERSE))
        else:
            field = "annotation" if "messages" not in record else key if key in ("error", "feedback") else "metadata"
            copy[key] = _map_value(record[key], field, change)
    return copy


def texts_of(record: Mapping[str, Any]) -> list[tuple[str, Text]]:
    found = []

    def note(field: str, text: Text) -> str:
        found.append((field, text))
        return text.text

    map_texts(record, note)
    return found


def with_kept_metadata(incident: Record, params: ScrubParams) -> Record:
    def kept(metadata: Record, path: str) -> Record:
        whole = {key: value for key, value in metadata.items() if params.keeps(path + key)}
        parts = {key: kept(value, f"{path}{key}.") for key, value in metadata.items() if isinstance(value, dict)}
        return {key: part for key, part in parts.items() if part} | whole

    rest = {key: value for key, value in incident.items() if key != "metadata"}
    return rest | ({"metadata": metadata} if (metadata := kept(incident.get("metadata", {}), "")) else {})


def without_text(record: Record) -> Record:
    kept = {key: record[key] for key in _WITHOUT_CONSENT if key in record}
    if "messages" in record:
        return kept | {"messages": [], "tools": [], "consent": False}
    return kept | ({"consent": bool(record["consent"])} if "consent" in record else {})


def _map_message(message: Mapping[str, Any], before: Mapping[str, Any], change: Change) -> Record:
    copy = dict(message)
    field = _MESSAGE_FIELDS.get(message["role"], "metadata")
    if message.get("content"):
        question = before.get("content") if field == "user" and before.get("role") == "assistant" else None
        copy["content"] = change(field, Text(message["content"], answer_key(question) if question else ""))
    for key in sorted(message.keys() - {"role", "content"}) if len(message) > 2 else ():
        if key == "tool_calls":
            copy[key] = [
                {
                    **call,
                    "id": _map_id(call["id"], change),
                    "function": _map_call(call["function"], "arguments", change),
                }
                for call in message[key]
            ]
        elif key == "tool_call_id":
            copy[key] = _map_id(message[key], change)
        else:
            copy[key] = _map_value(message[key], field, change, "tool_name" if key == "name" else "")
    return copy


def _map_call(call: Mapping[str, Any], field: str, change: Change) -> Record:
    return {key: _map_value(call[key], field, change, "tool_name" if key == "name" else "") for key in sorted(call)}


def _map_id(call_id: str, change: Change) -> str:
    return call_id if _GENERATED_ID.fullmatch(call_id) else change("arguments", Text(call_id))


def _map_value(value: Any, field: str, change: Change, key: str = "") -> Any:
    if isinstance(value, str):
        return change(field, Text(value, key))
    if not isinstance(value, dict | list):
        return value
    text = to_json(value)
    changed = change(field, Text(text, key))
    return value if changed == text else orjson.loads(changed)
