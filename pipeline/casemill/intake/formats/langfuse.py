"""Langfuse's traces and observations, in camelCase or snake_case, from any of its export routes."""

from collections.abc import Iterator
from types import GenericAlias
from typing import Any, Required

from msgspec import Raw

from casemill.intake.columns import Columns
from casemill.intake.formats import scores
from casemill.intake.formats.conventions import (
    KINDS,
    METADATA_KEYS,
    keep_metadata,
    read_attributes,
    read_framework_metadata,
)
from casemill.intake.parsing import (
    Fields,
    array_in,
    hold,
    identifier,
    object_in,
    objects_in,
    parse,
    pick,
    required_id,
    to_text,
)
from casemill.intake.pieces import Part, Piece
from casemill.intake.shapes import decoder, shape, skimmer
from casemill.intake.signals import feedback
from casemill.intake.times import seconds
from casemill.intake.traces.span import Span
from casemill_schemas.params.intake import IntakeParams

_TRACE_LISTS = {"tags", "observations", "scores", "corrections", "comments", "input", "output", "metadata"}
_OBSERVATION = shape(
    read="id span_id parentObservationId parent_observation_id parent_span_id type name startTime start_time "
    "updatedAt updated_at level statusMessage status_message environment release model providedModelName "
    "provided_model_name promptName prompt_name promptVersion prompt_version",
    held="input output metadata toolDefinitions tool_definitions toolCalls tool_calls",
)
_STEP = shape(read="id")
_decode_observation, _skim_step = decoder(_OBSERVATION), skimmer(_STEP)
_skim_metadata = skimmer(shape(" ".join(METADATA_KEYS), held="attributes tools"))
skim_download, _open_download = (
    skimmer(shape(held="scores", nested={"trace": Required[dict[str, Raw]], "observations": Required[observations]}))
    for observations in (GenericAlias(list, _STEP), GenericAlias(list, _OBSERVATION))
)


def split_trace(record: Fields, columns: Columns) -> Iterator[Piece]:
    """A trace, or a download that holds one."""
    trace, observations = _trace_and_observations(record)
    key = required_id(pick(trace, "id"))
    steps = [identifier(_skim_step(each).get("id")) or "" for each in observations]
    yield _part("langfuse trace", key, record, trace, steps, "timestamp")
    for score in objects_in(pick(trace, "scores") or pick(record, "scores")) + objects_in(pick(trace, "corrections")):
        yield from scores.split_langfuse({"traceId": key, **score}, columns)
    if entries := list(_feedback(trace)):
        yield scores.said_of(key, *entries)


def split_observation(record: Fields, columns: Columns) -> Iterator[Piece]:
    row = _decoded(record)
    key, step = required_id(pick(row, "traceId", "trace_id")), required_id(pick(row, "id", "span_id"))
    yield _part("langfuse observation", key, record, row, [step], "startTime", "start_time")


def split_score(record: Fields, columns: Columns) -> Iterator[Piece]:
    return scores.split_langfuse(_decoded(record), columns)


def read_trace(data: bytes, key: str, columns: Columns) -> list[Span]:
    trace, observations = _trace_and_observations(_open_download(data))
    span = Span("langfuse", key, "", kind="trace", input=hold(trace, "input"), output=hold(trace, "output"))
    span.start, span.updated = seconds(pick(trace, "timestamp")), _updated(trace)
    keep_metadata(span, _metadata(trace, columns.params), columns.params)
    keep_metadata(span, trace, columns.params)
    return [span, *[_observation(each, key, columns.params) for each in observations]]


def read_observation(data: bytes, key: str, columns: Columns) -> list[Span]:
    return [_observation(data, key, columns.params)]


def _observation(data: Any, key: str, params: IntakeParams) -> Span:
    row = _decoded(data if type(data) is dict else _decode_observation(data))
    get = row.get
    span = Span(
        "langfuse",
        key,
        required_id(pick(row, "id", "span_id")),
        parent=identifier(pick(row, "parentObservationId", "parent_observation_id", "parent_span_id")),
        kind=KINDS.get(row["type"].lower()),
        name=identifier(get("name")),
        start=seconds(get("startTime") or get("start_time")),
        updated=_updated(row),
        input=hold(row, "input"),
        output=hold(row, "output"),
    )
    if get("level") == "ERROR":
        span.error = to_text(pick(row, "statusMessage", "status_message") or "error")
    metadata = _metadata(row, params)
    if span.kind == "model":
        span.tools = hold(row, "toolDefinitions", "tool_definitions") or hold(metadata, "tools")
        if span.output is None and (calls := array_in(pick(row, "toolCalls", "tool_calls"))):
            span.output = {"tool_calls": calls}
    if "attributes" in metadata and (attributes := object_in(pick(metadata, "attributes"))):
        read_attributes(span, attributes, params)
    if metadata:
        read_framework_metadata(span, metadata, params)
    keep_metadata(span, row, params)
    return span


def _metadata(row: Fields, params: IntakeParams) -> Fields:
    return (object_in if params.metadata else _skim_metadata)(row.get("metadata"))


def _trace_and_observations(record: Fields) -> tuple[Fields, list[Any]]:
    """A list of traces has only the ids of their observations."""
    trace = object_in(record["trace"]) if "trace" in record else _decoded(record)
    observations = array_in(record.get("observations")) or array_in(trace.get("observations"))
    return trace, observations if observations and _skim_step(observations[0]) else []


def _part(reader: str, key: str, record: Fields, row: Fields, steps: list[str], *time_keys: str) -> Part:
    part = Part(reader, key, record, steps, identifier(pick(row, "sessionId", "session_id")))
    if part.session:
        part.user, part.time = identifier(pick(row, "userId", "user_id")), seconds(pick(row, *time_keys))
    return part


def _updated(row: Fields) -> str | None:
    return identifier(pick(row, "updatedAt", "updated_at"))


def _decoded(row: Fields) -> Fields:
    """Batch exports before March 2026 encoded every CSV cell as JSON."""
    if type(own := pick(row, "id")) is not str or not own.lstrip().startswith('"'):
        return row
    return {key: parse(cell) if (cell := pick(row, key)) else None for key in row}


def _feedback(trace: Fields) -> Iterator[Fields]:
    """A batch export has a column for each score name, which holds a list."""
    for comment in objects_in(trace.get("comments")):
        yield feedback("comment", None, pick(comment, "content"))
    if "comments" in trace or "scores" not in trace:
        for name in trace.keys() - _TRACE_LISTS:
            values = pick(trace, name)
            yield from (feedback(name, value) for value in array_in(values))
