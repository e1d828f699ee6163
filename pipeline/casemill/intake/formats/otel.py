"""What OpenTelemetry spans share, in whichever envelope: ids, attributes, events and status."""

import base64
import re
from typing import Any

from msgspec import Raw, Struct

from casemill.intake.formats.conventions import KNOWN_KEYS, SESSION_KEYS, USER_KEYS, read_attributes
from casemill.intake.parsing import (
    Fields,
    identifier,
    object_in,
    objects_in,
    pick,
    required_id,
    to_text,
)
from casemill.intake.pieces import Part
from casemill.intake.signals import feedback
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span
from casemill_schemas.params.intake import IntakeParams

TELLING_KEYS = KNOWN_KEYS | {"events", "gen_ai.evaluation.name", "error.type"}
"""Without one of these, no attribute is read. Most spans of an application are of its requests and queries."""

_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:(?:system|user|assistant|tool)\.message|choice)")
_ERROR_CODES = (2, "2", "STATUS_CODE_ERROR", "ERROR", "Error")


class HeldAttribute(Struct, gc=False):
    key: str
    value: Raw = Raw(b"null")


def place_in_session(part: Part, attributes: Fields, start: Any) -> None:
    """The earliest span that names a session places the part."""
    if attributes and (session := identifier(pick(attributes, *SESSION_KEYS))):
        time = seconds(start) or 0
        if part.session is None or (time, session) < (part.time, part.session):
            part.session, part.user, part.time = session, identifier(pick(attributes, *USER_KEYS)), time


def finish(
    span: Span, attributes: Fields, events: list[Event], params: IntakeParams, status: Fields | None = None
) -> None:
    """Reads the rest of a span. Some libraries put a span's content into its events."""
    is_failed = status and status.get("code") in _ERROR_CODES
    if not (attributes or events or is_failed):
        return
    for event in events:
        if event.name.startswith("gen_ai.") and not _MESSAGE_EVENT.fullmatch(event.name):
            attributes = event.body | attributes
    read_attributes(span, attributes, params)
    if events:
        span.events = [_unwrapped(event) for event in events if _MESSAGE_EVENT.fullmatch(event.name)]
        if span.kind == "tool":
            _read_tool_events(span)
    if "events" in attributes and type(pick(attributes, "events")) is str:
        logged = enumerate(objects_in(attributes["events"]))
        span.events = [Event((0, place), to_text(each.get("event.name")), each) for place, each in logged]
    if "gen_ai.evaluation.name" in attributes:
        span.feedback = evaluation(attributes)
    if is_failed or pick(attributes, "error.type"):
        raised = next((event.body for event in events if event.name == "exception"), {})
        stated = (status or {}).get("message") or pick(raised, "exception.message", "exception.type")
        span.error = to_text(stated or pick(attributes, "error.type") or "error")


def _read_tool_events(span: Span) -> None:
    """Strands logs a tool's arguments as a message, and its result as a choice."""
    bodies = {event.name: event.body for event in span.events}
    span.input = span.input or bodies.get("gen_ai.tool.message", {}).get("content")
    span.output = span.output or bodies.get("gen_ai.choice", {}).get("message")


def evaluation(attributes: Fields) -> Fields:
    name, value, label, why = (
        pick(attributes, f"gen_ai.evaluation.{key}") for key in ("name", "score.value", "score.label", "explanation")
    )
    return feedback(name, label if value is None else value, why, "eval")


def hex_id(value: Any, digits: int) -> str:
    """Ids should be hex, but protobuf printers write base64, and SDK dumps integers or a 0x prefix."""
    if type(value) is str and len(value) == digits and value.isalnum() and value[1] != "x":
        return value.lower()
    if type(value) is int:
        return f"{value:0{digits}x}"
    text = required_id(value)
    if text.endswith("=") and len(text) in (12, 24):
        return base64.b64decode(text, altchars=b"-_").hex()
    return text.removeprefix("0x").lower() if len(text) in (digits, digits + 2) else text


def attribute_map(attributes: Any) -> Fields:
    if type(attributes) is not list:
        return object_in(attributes)
    try:
        return {
            str(each["key"]): each["value"].get("stringValue") or attribute_value(each["value"]) for each in attributes
        }
    except (AttributeError, KeyError):
        return {str(each["key"]): attribute_value(each.get("value")) for each in attributes}


def attribute_value(typed: Any) -> Any:
    if type(typed) is not dict:
        return typed
    # A dump of the protobuf classes has every kind, and null for all but one.
    for kind, value in typed.items():
        if value is None:
            continue
        if kind.startswith("array"):
            return [attribute_value(item) for item in value.get("values") or ()]
        if kind.startswith("kvlist"):
            return attribute_map(value.get("values") or [])
        return int(value) if kind.startswith("int") else value
    return None


def _unwrapped(event: Event) -> Event:
    """In Parquet each event has the keys of all, with nulls."""
    body = object_in(event.body.get("gen_ai.event.content")) or event.body
    return Event(event.order, event.name, {key: value for key, value in body.items() if value is not None})
