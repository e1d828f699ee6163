"""OpenTelemetry's own JSON, for traces and for the log records that carry their messages."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS, keep_metadata, read_attributes
from casemill.intake.formats.scores import said_of
from casemill.intake.parsing import (
    Fields,
    encode,
    identifier,
    object_in,
    objects_in,
    parse,
    pick,
    required_id,
    to_text,
    unpack,
)
from casemill.intake.pieces import Part, Piece
from casemill.intake.signals import feedback
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span
from casemill.intake.unusable import Unusable
from casemill_schemas.params.intake import IntakeParams

_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:(?:system|user|assistant|tool)\.message|choice)")
_PLACING_KEYS = {*SESSION_KEYS, *USER_KEYS}
_ERROR_CODES = (2, "2", "STATUS_CODE_ERROR", "ERROR", "Error")
_GROUP_KEYS = ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs")


# Typed, so that one pass of the decoder reaches the spans however deep they lie. Protobuf allows both spellings.
class _Scope(Struct):
    spans: list[Raw] | None = None
    logRecords: list[Raw] | None = None
    log_records: list[Raw] | None = None


class _Group(Struct):
    resource: Raw = Raw(b"null")
    scopeSpans: list[_Scope] | None = None
    scope_spans: list[_Scope] | None = None
    instrumentationLibrarySpans: list[_Scope] | None = None
    scopeLogs: list[_Scope] | None = None
    scope_logs: list[_Scope] | None = None


class _Attribute(Struct, gc=False):
    key: str
    value: Raw = Raw(b"null")


class _Head(Struct):
    traceId: Any = None
    trace_id: Any = None
    spanId: Any = None
    span_id: Any = None
    startTimeUnixNano: Any = None
    start_time_unix_nano: Any = None
    attributes: list[_Attribute] | dict[str, Any] | None = None


_decode_groups = Decoder(list[_Group] | None).decode
_decode_head = Decoder(_Head).decode


def split_traces(record: Fields, columns: Columns) -> Iterator[Piece]:
    for resource, spans in _by_resource(record):
        by_trace: dict[str, list[tuple[Raw, _Head]]] = {}
        for raw in spans:
            head = _decode_head(raw)
            by_trace.setdefault(hex_id(head.traceId or head.trace_id, 32), []).append((raw, head))
        for key, own in by_trace.items():
            steps = [hex_id(head.spanId or head.span_id, 16) for _, head in own]
            part = Part("otlp", key, {"resource": resource, "spans": [raw for raw, _ in own]}, steps)
            for _, head in own:
                place_in_session(part, _placing_attributes(head), head.startTimeUnixNano or head.start_time_unix_nano)
            yield part


def _placing_attributes(head: _Head) -> Fields:
    if isinstance(head.attributes, list):
        return {each.key: _value(parse(each.value)) for each in head.attributes if each.key in _PLACING_KEYS}
    return head.attributes or {}


def split_logs(record: Fields, columns: Columns) -> Iterator[Piece]:
    for _, logs in _by_resource(record):
        for place, log in enumerate(map(unpack, logs)):
            attributes = attribute_map(log.get("attributes"))
            name = to_text(pick(log, "eventName", "event_name") or attributes.get("event.name"))
            if not name.startswith("gen_ai.") or not pick(log, "traceId", "trace_id"):
                yield Unusable("an OTLP log record that is no model message of a trace; export traces (resourceSpans)")
                continue
            key, span = hex_id(pick(log, "traceId", "trace_id"), 32), hex_id(pick(log, "spanId", "span_id"), 16)
            if name == "gen_ai.evaluation.result":
                yield said_of(key, evaluation(attributes))
                continue
            time = seconds(pick(log, "timeUnixNano", "time_unix_nano", "observedTimeUnixNano"))
            body = attributes | object_in(_value(log.get("body")))
            yield Part(
                "otlp log", key, {"span": span, "name": name, "time": time, "place": place, "body": body}, [span]
            )


def read_spans(record: Fields, key: str, columns: Columns) -> list[Span]:
    spans = [_span(raw, key, columns.params) for raw in pick(record, "spans")]
    keep_metadata(spans[0], attribute_map((pick(record, "resource") or {}).get("attributes")), columns.params)
    return spans


def read_log(record: Fields, key: str, columns: Columns) -> list[Span]:
    span = Span("otlp", key, pick(record, "span"), kind="model")
    event = Event((pick(record, "time") or 0, pick(record, "place")), pick(record, "name"), pick(record, "body"))
    finish(span, {}, [event], columns.params)
    return [span]


def place_in_session(part: Part, attributes: Fields, start: Any) -> None:
    """The earliest span that names a session places the part."""
    if attributes and (session := identifier(pick(attributes, *SESSION_KEYS))):
        time = seconds(start) or 0
        if part.session is None or (time, session) < (part.time, part.session):
            part.session, part.user, part.time = session, identifier(pick(attributes, *USER_KEYS)), time


def finish(
    span: Span, attributes: Fields, events: list[Event], params: IntakeParams, status: Fields | None = None
) -> None:
    """What all envelopes of OpenTelemetry spans share. Some libraries put a span's content into its events."""
    for event in events:
        if event.name.startswith("gen_ai.") and not _MESSAGE_EVENT.fullmatch(event.name):
            attributes = event.body | attributes
    read_attributes(span, attributes, params)
    span.events = [_unwrapped(event) for event in events if _MESSAGE_EVENT.fullmatch(event.name)]
    if type(attributes.get("events")) is str:
        logged = enumerate(objects_in(attributes["events"]))
        span.events = [Event((0, place), to_text(each.get("event.name")), each) for place, each in logged]
    if "gen_ai.evaluation.name" in attributes:
        span.feedback = evaluation(attributes)
    if (status and status.get("code") in _ERROR_CODES) or attributes.get("error.type"):
        raised = next((event.body for event in events if event.name == "exception"), {})
        stated = (status or {}).get("message") or pick(raised, "exception.message", "exception.type")
        span.error = to_text(stated or attributes.get("error.type") or "error")


def evaluation(attributes: Fields) -> Fields:
    name, value, label, why = (
        attributes.get(f"gen_ai.evaluation.{key}") for key in ("name", "score.value", "score.label", "explanation")
    )
    return feedback(name, label if value is None else value, why, "eval")


def hex_id(value: Any, digits: int) -> str:
    """Ids should be hex, but protobuf printers write base64, and SDK dumps integers or a 0x prefix."""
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
        return {str(each["key"]): each["value"].get("stringValue") or _value(each["value"]) for each in attributes}
    except (AttributeError, KeyError):
        return {str(each["key"]): _value(each.get("value")) for each in attributes}


def _value(typed: Any) -> Any:
    if type(typed) is not dict:
        return typed
    for kind, value in typed.items():
        if kind.startswith("array"):
            return [_value(item) for item in value.get("values") or ()]
        if kind.startswith("kvlist"):
            return attribute_map(value.get("values") or [])
        return int(value) if kind.startswith("int") else value
    return None


def _by_resource(record: Fields) -> Iterator[tuple[Raw, list[Raw]]]:
    """The spans or log records of each resource."""
    for value in (record[key] for key in _GROUP_KEYS if key in record):
        for group in _decode_groups(value if type(value) is Raw else encode(value)) or ():
            scopes = group.scopeSpans or group.scope_spans or group.instrumentationLibrarySpans
            lists = (
                each.spans or each.logRecords or each.log_records
                for each in scopes or group.scopeLogs or group.scope_logs or ()
            )
            yield group.resource, [item for items in lists for item in items or ()]


def _start(span: Fields) -> float | None:
    return seconds(pick(span, "startTimeUnixNano", "start_time_unix_nano"))


def _span(raw: Fields, key: str, params: IntakeParams) -> Span:
    parent = pick(raw, "parentSpanId", "parent_span_id")
    span = Span("otlp", key, hex_id(pick(raw, "spanId", "span_id"), 16), hex_id(parent, 16) if parent else None)
    span.name, span.start = identifier(raw.get("name")), _start(raw)
    events = [
        Event(
            (seconds(pick(event, "timeUnixNano", "time_unix_nano")) or 0, place),
            event.get("name", ""),
            attribute_map(event.get("attributes")),
        )
        for place, event in enumerate(raw.get("events") or ())
    ]
    finish(span, attribute_map(raw.get("attributes")), events, params, raw.get("status"))
    return span


def _unwrapped(event: Event) -> Event:
    return Event(event.order, event.name, object_in(event.body.get("gen_ai.event.content")) or event.body)
