"""OpenTelemetry's own JSON, for traces and for the log records that carry their messages."""

from collections.abc import Iterator
from itertools import count, groupby
from typing import Any

from msgspec import Raw, Struct

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS, keep_metadata
from casemill.intake.formats.otel import (
    HeldAttribute,
    attribute_map,
    attribute_value,
    evaluation,
    finish,
    hex_id,
    place_in_session,
)
from casemill.intake.formats.scores import said_of
from casemill.intake.parsing import Fields, hold, identifier, object_in, parse, pick, to_text, unpack, whole
from casemill.intake.pieces import Part, Piece
from casemill.intake.shapes import decoder, shape, skimmer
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


class _Ids(Struct, gc=False):
    traceId: Any = None
    trace_id: Any = None
    spanId: Any = None
    span_id: Any = None
    startTimeUnixNano: Any = None
    start_time_unix_nano: Any = None


class _Head(_Ids, gc=False):
    attributes: list[HeldAttribute] | dict[str, Any] | None = None


class _Attribute(Struct, gc=False):
    key: str
    value: dict[str, Raw] | list[Any] | str | int | float | bool | None = None


class _Span(_Ids, gc=False):
    parentSpanId: Any = None
    parent_span_id: Any = None
    name: Any = None
    status: Any = None
    events: Any = None
    attributes: list[_Attribute] | dict[str, Any] | None = None


class _Part(Struct):
    resource: Any
    spans: list[_Span]


skim_export = skimmer(shape(nested=dict.fromkeys(_GROUP_KEYS, tuple[_Group, ...])))
_decode_groups = decoder(tuple[_Group, ...])
_decode_head = decoder(_Head)
_decode_part = decoder(_Part)


def split_traces(record: Fields, columns: Columns) -> Iterator[Piece]:
    for resource, spans in _by_resource(record):
        by_trace: dict[str, list[tuple[Raw, _Head]]] = {}
        heads = zip(spans, map(_decode_head, spans), strict=True)
        for trace, run in groupby(heads, lambda each: each[1].traceId or each[1].trace_id):
            by_trace.setdefault(hex_id(trace, 32), []).extend(run)
        for key, own in by_trace.items():
            listed = [chunk for raw, _ in own for chunk in (b",", raw)][1:]
            steps = [hex_id(head.spanId or head.span_id, 16) for _, head in own]
            part = Part("otlp", key, (b'{"resource":', resource, b',"spans":[', *listed, b"]}"), steps)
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
    part = _decode_part(data)
    spans = [_span(raw, key, columns.params) for raw in part.spans]
    keep_metadata(spans[0], attribute_map((part.resource or {}).get("attributes")), columns.params)
    return spans


def read_log(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = parse(data)
    span = Span("otlp", key, pick(record, "span"), kind="model")
    event = Event((pick(record, "time") or 0, pick(record, "place")), pick(record, "name"), pick(record, "body"))
    finish(span, {}, [event], columns.params)
    return [span]


def _by_resource(record: Fields) -> Iterator[tuple[Raw, list[Raw]]]:
    """The spans or log records of each resource."""
    for value in filter(None, (hold(record, key) for key in _GROUP_KEYS)):
        for group in _decode_groups(value):
            scopes = group.scopeSpans or group.scope_spans or group.instrumentationLibrarySpans
            lists = (
                each.spans or each.logRecords or each.log_records
                for each in scopes or group.scopeLogs or group.scope_logs or ()
            )
            yield group.resource, [item for items in lists for item in items or ()]


def _span(raw: _Span, key: str, params: IntakeParams) -> Span:
    parent = raw.parentSpanId or raw.parent_span_id
    span = Span("otlp", key, hex_id(raw.spanId or raw.span_id, 16), hex_id(parent, 16) if parent else None)
    span.name, span.start = identifier(raw.name), seconds(raw.startTimeUnixNano or raw.start_time_unix_nano)
    finish(span, _attributes(raw), list(map(_event, raw.events, count())) if raw.events else [], params, raw.status)
    return span


def _attributes(raw: _Span) -> Fields:
    """Texts stay unparsed: most repeat the span before."""
    if not isinstance(raw.attributes, list):
        return raw.attributes or {}
    return {
        each.key: value.get("stringValue") or attribute_value(whole(value))
        if type(value := each.value) is dict
        else value
        for each in raw.attributes
    }


def _event(event: Fields, place: int) -> Event:
    time = seconds(pick(event, "timeUnixNano", "time_unix_nano")) or 0
    return Event((time, place), event.get("name", ""), attribute_map(event.get("attributes")))
