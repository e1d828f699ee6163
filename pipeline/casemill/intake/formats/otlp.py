"""OpenTelemetry's own JSON, for traces and for the log records that carry their messages."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS, keep_metadata
from casemill.intake.formats.otel import attribute_map, attribute_value, evaluation, finish, hex_id, place_in_session
from casemill.intake.formats.scores import said_of
from casemill.intake.parsing import (
    Fields,
    encode,
    identifier,
    object_in,
    parse,
    pick,
    to_text,
    unpack,
)
from casemill.intake.pieces import Part, Piece
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span
from casemill.intake.unusable import Unusable
from casemill_schemas.params.intake import IntakeParams

_PLACING_KEYS = {*SESSION_KEYS, *USER_KEYS}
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
        return {each.key: attribute_value(parse(each.value)) for each in head.attributes if each.key in _PLACING_KEYS}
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
            body = attributes | object_in(attribute_value(log.get("body")))
            yield Part(
                "otlp log", key, {"span": span, "name": name, "time": time, "place": place, "body": body}, [span]
            )


def read_spans(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = parse(data)
    spans = [_span(raw, key, columns.params) for raw in pick(record, "spans")]
    keep_metadata(spans[0], attribute_map((pick(record, "resource") or {}).get("attributes")), columns.params)
    return spans


def read_log(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = parse(data)
    span = Span("otlp", key, pick(record, "span"), kind="model")
    event = Event((pick(record, "time") or 0, pick(record, "place")), pick(record, "name"), pick(record, "body"))
    finish(span, {}, [event], columns.params)
    return [span]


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
