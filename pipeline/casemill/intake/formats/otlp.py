"""OpenTelemetry's own JSON, for traces and for the log records that carry their messages."""

from collections.abc import Iterator
from itertools import chain, count, groupby
from operator import attrgetter
from typing import Any, Generic, TypeVar

from msgspec import Raw, Struct

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS, keep_metadata
from casemill.intake.formats.otel import (
    TELLING_KEYS,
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
_KEY = attrgetter("key")

Item = TypeVar("Item")


# Typed, so that one pass of the decoder reaches the spans however deep they lie. Protobuf allows both spellings.
class _Scope(Struct, Generic[Item], gc=False):
    spans: list[Item] | None = None
    logRecords: list[Item] | None = None
    log_records: list[Item] | None = None


class _Group(Struct, Generic[Item], gc=False):
    resource: Raw = Raw(b"null")
    scopeSpans: list[_Scope[Item]] | None = None
    scope_spans: list[_Scope[Item]] | None = None
    instrumentationLibrarySpans: list[_Scope[Item]] | None = None
    scopeLogs: list[_Scope[Item]] | None = None
    scope_logs: list[_Scope[Item]] | None = None

    def items(self) -> list[Item]:
        scopes = self.scopeSpans or self.scope_spans or self.instrumentationLibrarySpans
        return [
            item
            for scope in scopes or self.scopeLogs or self.scope_logs or ()
            for item in scope.spans or scope.logRecords or scope.log_records or ()
        ]


class _Export(Generic[Item]):
    """Decodes an export with its spans or log records as one type."""

    def __init__(self, groups: type[tuple[_Group[Item], ...]]) -> None:
        self.skim = skimmer(shape(nested=dict.fromkeys(_GROUP_KEYS, groups)))
        self._decode = decoder(groups)

    def groups(self, export: Any) -> list[_Group[Item]]:
        record = self.skim(export)
        return [group for key in _GROUP_KEYS if (value := hold(record, key)) for group in self._decode(value)]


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


_HEADS = _Export(tuple[_Group[_Head], ...])
_SPANS = _Export(tuple[_Group[_Span], ...])
_HELD = _Export(tuple[_Group[Raw], ...])


def skim_export(source: bytes | Raw) -> Fields:
    """With its text, which is needed again if it holds several traces."""
    return _HEADS.skim(source) | {"text": memoryview(source)}


def split_traces(record: Fields, columns: Columns) -> Iterator[Piece]:
    """A record of one trace is a part as it stands. A collector's batch is taken apart."""
    by_group = [group.items() for group in _HEADS.groups(record)]
    heads = list(chain.from_iterable(by_group))
    traces = [head.traceId or head.trace_id for head in heads]
    if traces and traces.count(traces[0]) == len(traces):
        yield _part(hex_id(traces[0], 32), record, heads)
        return
    held = _HELD.groups(Raw(text) if type(text := record.get("text")) is memoryview else record)
    for group, heads in zip(held, by_group, strict=True):
        by_trace: dict[str, list[tuple[Raw, _Head]]] = {}
        spans = zip(group.items(), heads, strict=True)
        for trace, run in groupby(spans, lambda each: each[1].traceId or each[1].trace_id):
            by_trace.setdefault(hex_id(trace, 32), []).extend(run)
        for key, own in by_trace.items():
            listed = [chunk for raw, _ in own for chunk in (b",", raw)][1:]
            chunks = (b'{"batches":[{"resource":', group.resource, b',"scopeSpans":[{"spans":[', *listed, b"]}]}]}")
            yield _part(key, chunks, [head for _, head in own])


def _part(key: str, value: Any, heads: list[_Head]) -> Part:
    part = Part("otlp", key, value, [hex_id(head.spanId or head.span_id, 16) for head in heads])
    for head in heads:
        place_in_session(part, _placing_attributes(head), head.startTimeUnixNano or head.start_time_unix_nano)
    return part


def _placing_attributes(head: _Head) -> Fields:
    if isinstance(head.attributes, list):
        return {each.key: attribute_value(parse(each.value)) for each in head.attributes if each.key in _PLACING_KEYS}
    return head.attributes or {}


def split_logs(record: Fields, columns: Columns) -> Iterator[Piece]:
    for group in _HELD.groups(record):
        for place, log in enumerate(map(unpack, group.items())):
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
    spans = []
    for group in _SPANS.groups(data):
        if own := [_span(raw, key, columns.params) for raw in group.items()]:
            keep_metadata(own[0], attribute_map((parse(group.resource) or {}).get("attributes")), columns.params)
            spans += own
    return spans


def read_log(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = parse(data)
    span = Span("otlp", key, pick(record, "span"), kind="model")
    event = Event((pick(record, "time") or 0, pick(record, "place")), pick(record, "name"), pick(record, "body"))
    finish(span, {}, [event], columns.params)
    return [span]


def _span(raw: _Span, key: str, params: IntakeParams) -> Span:
    parent = raw.parentSpanId or raw.parent_span_id
    span = Span("otlp", key, hex_id(raw.spanId or raw.span_id, 16), hex_id(parent, 16) if parent else None)
    span.name, span.start = identifier(raw.name), seconds(raw.startTimeUnixNano or raw.start_time_unix_nano)
    events = list(map(_event, raw.events, count())) if raw.events else []
    finish(span, _attributes(raw, params), events, params, raw.status)
    return span


def _attributes(raw: _Span, params: IntakeParams) -> Fields:
    """Texts stay unparsed: most repeat the span before."""
    if not isinstance(raw.attributes, list):
        return raw.attributes or {}
    if not raw.events and not params.metadata and TELLING_KEYS.isdisjoint(map(_KEY, raw.attributes)):
        return {}
    attributes: Fields = {}
    for each in raw.attributes:
        if not isinstance(value := each.value, dict):
            attributes[each.key] = value
        elif len(text := value.get("stringValue", b"")) > 4:  # longer than null
            attributes[each.key] = text
        else:
            attributes[each.key] = attribute_value(whole(value))
    return attributes


def _event(event: Fields, place: int) -> Event:
    time = seconds(pick(event, "timeUnixNano", "time_unix_nano")) or 0
    return Event((time, place), event.get("name", ""), attribute_map(event.get("attributes")))
