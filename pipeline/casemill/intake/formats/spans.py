"""OpenTelemetry spans in other envelopes: Phoenix's JSON and data frames, SDK dumps, and Jaeger."""

from collections.abc import Iterator
from typing import Any

from casemill.intake.columns import Columns
from casemill.intake.formats.otel import attribute_map, finish, hex_id, place_in_session
from casemill.intake.parsing import Fields, identifier, object_in, objects_in, parse, pick, unpack_literal
from casemill.intake.pieces import Part, Piece
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span

# Below these keys lies a payload, and no further attribute names.
_PAYLOADS = ("metadata", ".value", "schema", "arguments", "parameters", "result")
_NUMBERED = ("llm.input_messages", "llm.output_messages", "llm.tools", "gen_ai.prompt", "gen_ai.completion")
_NAMESPACES = ("gen_ai", "llm", "tool", "openinference", "session", "user", "input", "output")


def split_span(record: Fields, columns: Columns) -> Iterator[Piece]:
    trace, span = _ids(record)
    part = Part("span", trace, record, [span])
    nested = object_in(record.get("attributes"))
    own = {
        key: pick(nested, key)
        for key in nested
        if key.startswith(("session", "user", "gen_ai.conv")) or key == "gen_ai"
    }
    own |= {
        key: pick(record, f"attributes.{key}") for key in ("session.id", "user.id") if f"attributes.{key}" in record
    }
    place_in_session(part, _flat(own), _start(record))
    yield part


def read_span(data: bytes, key: str, columns: Columns) -> list[Span]:
    row = parse(data)
    parent = pick(row, "parent_id", "parent_span_id", "parentSpanId", "parentId") or object_in(row.get("parent")).get(
        "span_id"
    )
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
    spans = pick(record, "spans")
    part = Part("jaeger", hex_id(pick(record, "traceID"), 32), record, [hex_id(span["spanID"], 16) for span in spans])
    for span in spans:
        place_in_session(part, attribute_map(span.get("tags")), span.get("startTime"))
    yield part


def read_jaeger(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = parse(data)
    return [_jaeger_span(raw, key, columns) for raw in pick(record, "spans")]


def _jaeger_span(raw: Fields, key: str, columns: Columns) -> Span:
    parents = [hex_id(each["spanID"], 16) for each in raw.get("references") or () if each.get("refType") == "CHILD_OF"]
    span = Span("jaeger", key, hex_id(raw["spanID"], 16), next(iter(parents), None))
    span.name, span.start = identifier(raw.get("operationName")), seconds(raw.get("startTime"))
    tags = attribute_map(raw.get("tags"))
    logs = [attribute_map(log.get("fields")) for log in raw.get("logs") or ()]
    events = [Event((0, place), str(log.get("event")), log) for place, log in enumerate(logs)]
    status = {
        "code": "ERROR" if tags.get("error") is True else tags.get("otel.status_code"),
        "message": tags.get("otel.status_description"),
    }
    finish(span, tags, events, columns.params, status)
    return span


def _ids(row: Fields) -> tuple[str, str]:
    context = object_in(row.get("context")) or row
    trace = pick(context, "trace_id", "context.trace_id", "traceId")
    return hex_id(trace, 32), hex_id(pick(context, "span_id", "context.span_id", "spanId", "id"), 16)


def _start(row: Fields) -> float | None:
    return seconds(pick(row, "start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano"))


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
        add(name, value)
    return flat
