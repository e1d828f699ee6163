"""OpenTelemetry's own JSON, for traces and for the log records that carry their messages."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS, keep_metadata, read_attributes
from casemill.intake.formats.scores import said_of
from casemill.intake.parsing import (
    Fields,
    array_in,
    encode,
    identifier,
    object_in,
    objects_in,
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
_SESSION_MARK = re.compile(rb'(?:conversation\.|session[._])id"')
_ERROR_CODES = (2, "2", "STATUS_CODE_ERROR", "ERROR", "Error")
_SCOPE_KEYS = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")


def split_traces(record: Fields, columns: Columns) -> Iterator[Piece]:
    for resource, spans in _by_resource(record, "spans"):
        parts: dict[str, Part] = {}
        for raw in spans:
            span = object_in(raw)
            key = hex_id(pick(span, "traceId", "trace_id"), 32)
            if not (part := parts.get(key)):
                part = parts[key] = Part("otlp", key, {"resource": resource, "spans": []}, [])
            part.value["spans"].append(raw)
            part.aliases = [*part.aliases, hex_id(pick(span, "spanId", "span_id"), 16)]
            attributes = span.get("attributes") or []
            if not part.session and _SESSION_MARK.search(attributes if type(attributes) is Raw else encode(attributes)):
                place_in_session(part, attribute_map(pick(span, "attributes")), _start(span))
        yield from parts.values()


def split_logs(record: Fields, columns: Columns) -> Iterator[Piece]:
    for _, logs in _by_resource(record, "logRecords", "log_records"):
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


def place_in_session(part: Part, attributes: Fields, start: float | None) -> None:
    if session := identifier(pick(attributes, *SESSION_KEYS)):
        part.session, part.user, part.time = session, identifier(pick(attributes, *USER_KEYS)), start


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
        return {each["key"]: each["value"].get("stringValue") or _value(each["value"]) for each in attributes}
    except (AttributeError, KeyError):
        return {each["key"]: _value(each.get("value")) for each in attributes}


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


def _by_resource(record: Fields, *keys: str) -> Iterator[tuple[Any, list[Any]]]:
    for name in ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs"):
        for group in objects_in(record.get(name)):
            scopes = [scope for key in _SCOPE_KEYS if key in group for scope in objects_in(group[key])]
            yield group.get("resource"), [item for scope in scopes for key in keys for item in array_in(scope.get(key))]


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
