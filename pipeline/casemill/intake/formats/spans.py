"""OpenTelemetry spans as records of their own: Phoenix's JSON and data frames, and SDK dumps."""

from collections.abc import Iterator
from typing import Any, Required

from msgspec import Raw

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import SESSION_KEYS, USER_KEYS
from casemill.intake.formats.otel import attribute_map, finish, hex_id, place_in_session
from casemill.intake.parsing import Fields, identifier, object_in, objects_in, parsed, pick, unpack_literal, whole
from casemill.intake.pieces import Part, Piece
from casemill.intake.shapes import shape, skimmer
from casemill.intake.times import seconds
from casemill.intake.traces.span import Event, Span

_TRACE_KEYS = ("trace_id", "context.trace_id", "traceId")
_ID_KEYS = ("span_id", "context.span_id", "spanId", "id")
_START_KEYS = ("start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano")
_PARENT_KEYS = ("parent_id", "parent_span_id", "parentSpanId", "parentId")
_CODE_KEYS, _MESSAGE_KEYS = ("status_code", "code"), ("status_message", "description", "message")
_HEAD = " ".join(("context", *_TRACE_KEYS, *_ID_KEYS, *_START_KEYS))
_BODY = " ".join(("parent name span_kind events status", *_PARENT_KEYS, *_CODE_KEYS, *_MESSAGE_KEYS))
_PLACING_KEYS = (*SESSION_KEYS, *USER_KEYS, "session", "user", "gen_ai")
_PLACING_COLUMNS = {f"attributes.{key}": key for key in _PLACING_KEYS}

# Below these keys lies a payload, and no further attribute names.
_PAYLOADS = ("metadata", ".value", "schema", "arguments", "parameters", "result")
_NUMBERED = ("llm.input_messages", "llm.output_messages", "llm.tools", "gen_ai.prompt", "gen_ai.completion")
_NAMESPACES = ("gen_ai", "llm", "tool", "openinference", "session", "user", "input", "output")
# A table's cell holds these as Python printed them.
_PRINTED = {*_NUMBERED, "gen_ai"}
_QUOTE = ord('"')

skim_span = skimmer(
    shape(_HEAD, nested={"name": Required[Any], "attributes": Required[shape(" ".join(_PLACING_KEYS))]})
)
_open_span = skimmer(shape(f"{_HEAD} {_BODY}", nested={"attributes": Required[dict[str, Raw]]}))


def split_span(record: Fields, columns: Columns) -> Iterator[Piece]:
    trace, span = _ids(record)
    part = Part("span", trace, record, [span])
    held = record.get("attributes")
    attributes = object_in(held) or attribute_map(parsed(held))
    placing = {key: attributes[key] for key in _PLACING_KEYS if key in attributes}
    placing |= {key: record[column] for column, key in _PLACING_COLUMNS.items() if column in record}
    if placing:
        place_in_session(part, _flat(placing), _start(record))
    yield part


def read_span(data: bytes, key: str, columns: Columns) -> list[Span]:
    row = whole(_open_span(data))
    parent = pick(row, *_PARENT_KEYS) or object_in(row.get("parent")).get("span_id")
    span = Span("phoenix" if "span_kind" in row else "otlp", key, _ids(row)[1], hex_id(parent, 16) if parent else None)
    span.name, span.start = identifier(row.get("name")), _start(row)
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
    status = {"code": pick(stated, *_CODE_KEYS), "message": pick(stated, *_MESSAGE_KEYS)}
    finish(span, attributes, events, columns.params, status)
    return [span]


def _ids(row: Fields) -> tuple[str, str]:
    context = object_in(row.get("context")) or row
    return hex_id(pick(context, *_TRACE_KEYS), 32), hex_id(pick(context, *_ID_KEYS), 16)


def _start(row: Fields) -> float | None:
    return seconds(pick(row, *_START_KEYS))


def _flat(attributes: Fields) -> Fields:
    """Nested maps and lists as the dotted names that OTLP would carry."""
    flat: Fields = {}
    for name, value in attributes.items():
        # A text stays unparsed: most repeat the span before.
        if type(value) is Raw and len(value) > 2 and memoryview(value)[0] == _QUOTE and name not in _PRINTED:
            flat[name] = value
        else:
            _add(flat, name, parsed(value))
    return flat


def _add(flat: Fields, name: str, value: Any) -> None:
    if name in _PRINTED and type(value) is str and value:
        # The text may also be a whole payload.
        flat[name], value = value, unpack_literal(value)
    if type(value) is dict and name.startswith(_NAMESPACES) and not name.endswith(_PAYLOADS):
        for key, inner in value.items():
            _add(flat, f"{name}.{key}", inner)
    elif type(value) is list and name.startswith(_NUMBERED):
        for index, inner in enumerate(value):
            _add(flat, f"{name}.{index}", inner)
    elif value is not None and value != "":
        flat[name] = value
