"""OpenTelemetry spans in other envelopes: Phoenix's JSON and data frames, SDK dumps, and Jaeger."""

from collections.abc import Iterator
from typing import Any, Required

from msgspec import Raw, Struct

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS
from casemill.intake.formats.otel import attribute_map, finish, hex_id, place_in_session
from casemill.intake.parsing import (
    Fields,
    decoder,
    identifier,
    object_in,
    objects_in,
    parsed,
    pick,
    shape,
    skimmer,
    unpack_literal,
    whole,
)
from casemill.intake.pieces import Part, Piece
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span

_QUOTE = ord('"')
_START_KEYS = ("start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano")
_PARENT_KEYS = ("parent_id", "parent_span_id", "parentSpanId", "parentId")
# Below these keys lies a payload, and no further attribute names.
_PAYLOADS = ("metadata", ".value", "schema", "arguments", "parameters", "result")
_NUMBERED = ("llm.input_messages", "llm.output_messages", "llm.tools", "gen_ai.prompt", "gen_ai.completion")
_NAMESPACES = ("gen_ai", "llm", "tool", "openinference", "session", "user", "input", "output")
_PLACING = shape(" ".join((*SESSION_KEYS, *USER_KEYS, "session", "user", "gen_ai")))
_PLACING_COLUMNS = [(key, f"attributes.{key}") for key in ("session.id", "user.id")]
_HEAD_KEYS = "context context.trace_id context.span_id trace_id traceId span_id spanId id " + " ".join(_START_KEYS)
_BODY_KEYS = (
    " ".join(_PARENT_KEYS) + " parent name span_kind events status status_code code status_message description message"
)


class _Tag(Struct, gc=False):
    key: str
    value: Raw = Raw(b"null")


class _JaegerSpan(Struct, gc=False):
    spanID: Any
    operationName: Any = None
    startTime: Any = None
    references: Any = None
    logs: Any = None
    tags: list[_Tag] | None = None


class _JaegerTrace(Struct):
    spans: list[_JaegerSpan]


skim_jaeger_page = skimmer(shape(nested={"data": list[Raw]}))
skim_jaeger_trace = skimmer(shape("traceID", nested={"spans": Required[tuple[_JaegerSpan, ...]]}))
_decode_jaeger_spans = decoder(list[_JaegerSpan])
_decode_jaeger_trace = decoder(_JaegerTrace)
_skim_placing = skimmer(_PLACING)
skim_span = skimmer(shape(_HEAD_KEYS, nested={"name": Required[Any], "attributes": Required[_PLACING]}))
_open_span = skimmer(shape(f"{_HEAD_KEYS} {_BODY_KEYS}", nested={"attributes": Required[dict[str, Raw]]}))


def split_span(record: Fields, columns: Columns) -> Iterator[Piece]:
    trace, span = _ids(record)
    part = Part("span", trace, record, [span])
    nested = _skim_placing(record.get("attributes"))
    own = {
        key: pick(nested, key)
        for key in nested
        if key.startswith(("session", "user", "gen_ai.conv")) or key == "gen_ai"
    }
    own |= {key: pick(record, column) for key, column in _PLACING_COLUMNS if column in record}
    if own:
        place_in_session(part, _flat(own), _start(record))
    yield part


def read_span(data: bytes, key: str, columns: Columns) -> list[Span]:
    row = whole(_open_span(data))
    parent = pick(row, *_PARENT_KEYS) or object_in(row.get("parent")).get("span_id")
    format = "phoenix" if "span_kind" in row else "otlp"
    span = Span(
        format,
        key,
        _ids(row)[1],
        hex_id(parent, 16) if parent else None,
        name=identifier(row.get("name")),
        start=_start(row),
    )
    columns_of_frame = {
        name.removeprefix("attributes."): cell for name, cell in row.items() if name.startswith("attributes.")
    }
    attributes = _flat(attribute_map(row.get("attributes")) | columns_of_frame)
    if row.get("span_kind") and str(row["span_kind"]).upper() not in ("UNKNOWN", "INTERNAL", "CLIENT", "SERVER"):
        attributes.setdefault("openinference.span.kind", row["span_kind"])
    events = [
        Event((0, place), event.get("name", ""), attribute_map(event.get("attributes")))
        for place, event in enumerate(objects_in(unpack_literal(row.get("events"))))
    ]
    stated = object_in(row.get("status")) or row
    status = {
        "code": pick(stated, "status_code", "code"),
        "message": pick(stated, "status_message", "description", "message"),
    }
    finish(span, attributes, events, columns.params, status)
    return [span]


def split_jaeger(record: Fields, columns: Columns) -> Iterator[Piece]:
    spans = held if type(held := record["spans"]) is tuple else _decode_jaeger_spans(held)
    part = Part("jaeger", hex_id(pick(record, "traceID"), 32), record, [hex_id(span.spanID, 16) for span in spans])
    for span in spans:
        place_in_session(part, _tags(span), span.startTime)
    yield part


def read_jaeger(data: bytes, key: str, columns: Columns) -> list[Span]:
    return [_jaeger_span(raw, key, columns) for raw in _decode_jaeger_trace(data).spans]


def _jaeger_span(raw: _JaegerSpan, key: str, columns: Columns) -> Span:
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


def _tags(span: _JaegerSpan) -> Fields:
    return {tag.key: tag.value for tag in span.tags or ()}


def _ids(row: Fields) -> tuple[str, str]:
    context = object_in(row.get("context")) or row
    trace = pick(context, "trace_id", "context.trace_id", "traceId")
    return hex_id(trace, 32), hex_id(pick(context, "span_id", "context.span_id", "spanId", "id"), 16)


def _start(row: Fields) -> float | None:
    return seconds(pick(row, *_START_KEYS))


def _flat(attributes: Fields) -> Fields:
    """Nested maps and lists as the dotted names that OTLP would carry."""
    flat: Fields = {}

    def add(name: str, value: Any) -> None:
        if name in _NUMBERED:
            value = unpack_literal(value)
        if type(value) is dict and name.startswith(_NAMESPACES) and not name.endswith(_PAYLOADS):
            for key, inner in value.items():
                add(f"{name}.{key}", inner)
        elif type(value) is list and name.startswith(_NUMBERED):
            for index, inner in enumerate(value):
                add(f"{name}.{index}", inner)
        elif value is not None and value != "":
            flat[name] = value

    for name, value in attributes.items():
        # A text stays unparsed: most repeat the span before.
        if type(value) is Raw and len(value) > 2 and memoryview(value)[0] == _QUOTE and name not in _NUMBERED:
            flat[name] = value
        else:
            add(name, parsed(value))
    return flat
