"""Every format: how it is recognised by a record's keys, split into pieces, and read again."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Raw

from casemill.intake.columns import Columns
from casemill.intake.formats import (
    exchanges,
    jaeger,
    labelling,
    langfuse,
    langsmith,
    otlp,
    rows,
    scores,
    spans,
    tickets,
)
from casemill.intake.parsing import Fields, object_in, skim
from casemill.intake.pieces import Part, Piece
from casemill.intake.traces.span import Span
from casemill.intake.unusable import MISSHAPEN, Malformed, Unusable, reason_for

KNOWN = (
    "plain incidents and annotations, Langfuse, LangSmith, OTLP, Phoenix, Jaeger, logged calls to OpenAI, Anthropic "
    "or Gemini, Jira, Zendesk, PagerDuty, Label Studio, Argilla, and tables with usual column names"
)


class Unrecognised(Unusable):
    def __init__(self) -> None:
        super().__init__("the record is in none of the known formats; it needs messages, or input and output")


class Format(NamedTuple):
    name: str
    signatures: str  # alternatives between commas. Each is keys that must all be there, with | between spellings.
    split: Callable[[Fields, Columns], Iterable[Piece]]

    def matches(self, keys: set[str]) -> bool:
        signatures = (signature.split() for signature in self.signatures.split(","))
        return any(all(keys & set(key.split("|")) for key in signature) for signature in signatures)


def _refusal(reason: str) -> Callable[[Fields, Columns], Iterable[Piece]]:
    return lambda record, columns: [Unusable(reason)]


_REQUEST, _RESPONSE = "|".join(exchanges.REQUEST_KEYS), "|".join(exchanges.RESPONSE_KEYS)

# The first that matches counts.
FORMATS = [
    Format("OTLP", "resourceSpans|resource_spans|batches", otlp.split_traces),
    Format("OTLP", "resourceLogs|resource_logs", otlp.split_logs),
    Format("Jaeger", "traceID spans", jaeger.split_trace),
    Format("Langfuse", "trace observations", langfuse.split_trace),
    Format("LangSmith", "run_type id|run_id, dotted_order", langsmith.split_run),
    Format("LangSmith", "key run_id", scores.split_langsmith),
    Format("Langfuse", "dataType|data_type source name", langfuse.split_score),
    Format("Langfuse", "traceId|trace_id type startTime|start_time", langfuse.split_observation),
    Format(
        "Langfuse",
        "id timestamp bookmarked|htmlPath|html_path|public|observations|projectId|project_id",
        langfuse.split_trace,
    ),
    Format(
        "Langfuse", "queueId|queue_id objectId|object_id", _refusal("a queue item holds no labels; export the scores")
    ),
    Format("Phoenix", "annotator_kind", scores.split_phoenix),
    Format(
        "span", "context.span_id, context attributes name, span_id|spanId trace_id|traceId attributes", spans.split_span
    ),
    Format("Label Studio", "data annotations|completions", labelling.split_task),
    Format("Label Studio", "annotation_id annotator", labelling.split_task_row),
    Format("Argilla", "fields responses, *.responses, _server_id, external_id *-suggestion", labelling.split_argilla),
    Format("Zendesk", "author_id body public", tickets.split_zendesk_comment),
    Format(
        "logged call",
        f"choices|candidates messages|contents|input, object output, choices object, contents {_RESPONSE}",
        exchanges.split_exchange,
    ),
]
_EXCHANGE = Format(
    "logged call",
    f"{_REQUEST} {_RESPONSE}|error, custom_id body|response, model messages|input response",
    exchanges.split_exchange,
)
_COPIED_RUN = Format("LangSmith", "inputs outputs", langsmith.split_copied_run)
_ROW = Format("table", "", rows.split_row)
_SIGNATURE_KEYS = {key for format in FORMATS for key in re.findall(r"[\w.]+", format.signatures)}

# What holds records: API pages, downloads and ingestion batches.
_ENVELOPE_KEYS = (
    *("data", "traces", "observations", "scores", "runs", "post", "patch", "feedback", "spans", "trace"),
    *("ticket", "tickets", "results", "comments", "records", "items", "incidents", "annotations", "rows"),
)

# How records open whose ids lie deep. Skimming them a level at a time would pass over their bytes again and again.
_DEEP = {
    r'"(?:resourceSpans|batches)"': otlp.skim_export,
    r'"data": ?\[\{"traceID"': jaeger.skim_page,
    r'"traceID"': jaeger.skim_trace,
    r'(?:"(?:id|name)": ?"[^"]*", ?){0,2}"context": ?\{"trace_id"': spans.skim_span,
    r'"trace": ?\{': langfuse.skim_download,
}
_OPENING = re.compile(("|".join(rf"(\{{{opening})" for opening in _DEEP)).encode())
_DEEP_SKIMS = list(_DEEP.values())

TRACE_READERS: dict[str, Callable[[bytes, str, Columns], list[Span]]] = {
    "langfuse trace": langfuse.read_trace,
    "langfuse observation": langfuse.read_observation,
    "langsmith": langsmith.read_run,
    "otlp": otlp.read_spans,
    "otlp log": otlp.read_log,
    "span": spans.read_span,
    "jaeger": jaeger.read_trace,
    "exchange": exchanges.read_exchange,
}


def is_column(name: str, columns: Columns) -> bool:
    """Whether a sheet's cell may be a header, and so whether its row is."""
    return name in _SIGNATURE_KEYS or name.endswith(".responses") or columns.is_known(name)


def split(source: Any, columns: Columns) -> Iterator[Piece]:
    """The pieces of a record, or of each one that it holds. A bad one does not stop the others."""
    name = "JSON"
    try:
        record = _skim(source)
    except Unusable as problem:
        yield Malformed(str(problem))
        return
    try:
        if type(record) is list:
            for item in record:
                yield from split(item, columns)
        elif type(record) is not dict:
            yield Unrecognised()
        elif format := _format_of(record, columns):
            name = format.name
            for piece in format.split(record, columns):
                if type(piece) is Part and piece.value is record:
                    piece.value = source
                yield piece
        else:
            yield from _split_envelope(record, columns)
    except (Unusable, *MISSHAPEN) as error:
        yield Unusable(reason_for(error, name))


def _skim(source: Any) -> Any:
    if type(source) in (bytes, Raw) and (opening := _OPENING.match(source)) and opening.lastindex:
        return _DEEP_SKIMS[opening.lastindex - 1](source)
    if isinstance(source, Unusable):
        raise source
    return skim(source)


def _format_of(record: Fields, columns: Columns) -> Format | None:
    format = _recognise(tuple(record), columns)
    # A table's `request` or `inputs` may be plain text.
    if format in (_EXCHANGE, _COPIED_RUN) and rows.is_row(columns.by_field(tuple(record))) and not _holds_body(record):
        return _ROW
    return format


def _holds_body(record: Fields) -> bool:
    bodies = (record[key] for key in (*exchanges.REQUEST_KEYS, *exchanges.RESPONSE_KEYS, "inputs") if key in record)
    return any((type(body) is Raw and memoryview(body)[0] == ord("{")) or object_in(body) for body in bodies)


@lru_cache(1024)
def _recognise(names: tuple[str, ...], columns: Columns) -> Format | None:
    keys = {*names, *(f"*{end}" for end in (".responses", "-suggestion") for name in names if name.endswith(end))}
    is_row = rows.is_row(columns.by_field(names)) and "traces" not in keys
    if is_row and "messages" in keys:
        keys.discard("timestamp")  # with `id` and `project_id`, it would make a Langfuse trace of a plain incident
    return next((each for each in (*FORMATS, _EXCHANGE, _COPIED_RUN) if each.matches(keys)), _ROW if is_row else None)


def _split_envelope(record: Fields, columns: Columns) -> Iterator[Piece]:
    held = [value for key in _ENVELOPE_KEYS if type(value := skim(record.get(key))) in (list, dict)]
    if not held:
        yield Unrecognised()
    for value in held:
        yield from split(value, columns)
