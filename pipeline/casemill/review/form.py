"""A decision's fields as the inputs of the page, and back."""

import json
import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict

from casemill.grading.matching import is_prose
from casemill.review.language import translate
from casemill.store.errors import CasemillError
from casemill_schemas.records import Incident

CALL_FIELDS = ("expected_tools", "forbidden_tools")
_TEXT_FIELDS = ("expected_outcome", "failed_turn", "risk", "failure_layer", "agent", "root_cause", "consent", "reason")
_LINE_FIELDS = ("must_contain", "must_not_contain")
_CHOICE_FIELDS = ("behaviours", "slices")


class Argument(NamedTuple):
    key: str
    value: str  # empty for any value
    is_text: bool  # otherwise the input holds JSON
    pinned: bool | None  # None where the wording counts anyway
    choices: list[Any]


class Card(NamedTuple):
    """A call to require or forbid."""

    key: str  # the prefix of its inputs' names
    field: str
    name: str
    arguments: list[Argument]


def card(incident: Incident, field: str, call: Mapping[str, Any], *, recorded: bool = False) -> Card:
    """With an input for each argument that the call has or its tool takes."""
    tool = next((each for each in incident["tools"] if each["name"] == call["name"]), None)
    properties = (tool["parameters"].get("properties") if tool else None) or {}
    given = call.get("arguments") or {}
    arguments = []
    for key in {**given, **properties}:
        schema = properties[key] if isinstance(properties.get(key), dict) else {}
        choices, value = schema.get("enum") or [], given.get(key)
        prose = is_prose(key, value) and not choices
        is_text = (
            (isinstance(value, str) and value.strip() == value != "")
            if key in given
            else schema.get("type") == "string"
        )
        # The agent's own prose is no criterion, and may repeat a message.
        left_open = key not in given or (recorded and prose)
        text = "" if left_open else value if is_text else json.dumps(value, ensure_ascii=False)
        pinned = True if key in call.get("pinned", ()) else False if prose else None
        arguments.append(Argument(key, str(text), is_text, pinned, choices))
    return Card(secrets.token_hex(4), field, call["name"], arguments)


def without_input(fields: Mapping[str, Any]) -> dict[str, Any]:
    """What a draft says that the page has no input for. It is carried along unchanged."""
    shown = (*CALL_FIELDS, *_TEXT_FIELDS, *_LINE_FIELDS, *_CHOICE_FIELDS)
    return {key: value for key, value in fields.items() if key not in shown}


def fields_of(form: MultiDict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = _json(form.get("carried") or "{}", "carried")
    fields |= {key: form.get(key, "").strip() for key in _TEXT_FIELDS}
    fields |= {key: _filled(form.get(key, "").splitlines()) for key in _LINE_FIELDS}
    fields |= {key: _filled(form.getlist(key)) for key in _CHOICE_FIELDS}
    fields |= {key: [_call(form, prefix) for prefix in form.getlist(key)] for key in CALL_FIELDS}
    if fields["consent"] == "true":
        fields["consent"] = True
    return ({"expected_tools": []} if "no_writes" in form else {}) | {key: each for key, each in fields.items() if each}


def _filled(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(text.strip() for text in texts if text.strip()))


def _call(form: MultiDict[str, str], prefix: str) -> dict[str, Any]:
    name = form[f"{prefix}.name"]
    rows = zip(*(form.getlist(f"{prefix}.{part}") for part in ("key", "value", "kind")), strict=False)
    arguments = {
        key.strip(): text if kind == "text" else _value(text, f"{name}, {key}")
        for key, typed, kind in rows
        if key.strip() and (text := typed.strip().replace("\r\n", "\n"))
    }
    return {
        "name": name,
        "arguments": arguments,
        "pinned": [key for key in form.getlist(f"{prefix}.pinned") if key in arguments],
    }


def _value(text: str, where: str) -> Any:
    try:
        return _json(text, where)
    except CasemillError:
        if text.startswith(("{", "[", '"')):
            raise
        return text


def _json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise CasemillError(
            translate("{where}: this is not valid JSON. Check its brackets and quotes.", where=where)
        ) from None
