"""The traces of Jaeger's query API and of its downloads."""

from collections.abc import Iterator
from typing import Any, Required

from msgspec import Raw, Struct

from casemill.intake.columns import Columns
from casemill.intake.formats.otel import HeldAttribute, attribute_map, finish, hex_id, place_in_session
from casemill.intake.parsing import Fields, identifier, pick
from casemill.intake.pieces import Part, Piece
from casemill.intake.shapes import decoder, shape, skimmer
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span


class _Span(Struct, gc=False):
    spanID: Any
    operationName: Any = None
    startTime: Any = None
    references: Any = None
    logs: Any = None
    tags: list[HeldAttribute] | None = None


class _Trace(Struct):
    spans: list[_Span]


skim_page = skimmer(shape(nested={"data": list[Raw]}))
skim_trace = skimmer(shape("traceID", nested={"spans": Required[tuple[_Span, ...]]}))
_decode_spans = decoder(tuple[_Span, ...])
_decode_trace = decoder(_Trace)


def split_trace(record: Fields, columns: Columns) -> Iterator[Piece]:
    spans = _decode_spans(record["spans"])
    part = Part("jaeger", hex_id(pick(record, "traceID"), 32), record, [hex_id(span.spanID, 16) for span in spans])
    for span in spans:
        place_in_session(part, _tags(span), span.startTime)
    yield part


def read_trace(data: bytes, key: str, columns: Columns) -> list[Span]:
    return [_span(raw, key, columns) for raw in _decode_trace(data).spans]


def _span(raw: _Span, key: str, columns: Columns) -> Span:
    parents = [hex_id(each["spanID"], 16) for each in raw.references or () if each.get("refType") == "CHILD_OF"]
    span = Span("jaeger", key, hex_id(raw.spanID, 16), next(iter(parents), None))
    span.name, span.start = identifier(raw.operationName), seconds(raw.startTime)
    tags = _tags(raw)
    logs = [attribute_map(log.get("fields")) for log in raw.logs or ()]
    events = [Event((0, place), str(log.get("event")), log) for place, log in enumerate(logs)]
    status = {
        "code": "ERROR" if pick(tags, "error") is True else pick(tags, "otel.status_code"),
        "message": pick(tags, "otel.status_description"),
    }
    finish(span, tags, events, columns.params, status)
    return span


def _tags(span: _Span) -> Fields:
    return {tag.key: tag.value for tag in span.tags or ()}
