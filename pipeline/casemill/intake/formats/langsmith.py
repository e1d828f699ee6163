"""LangSmith's runs: whole, nested in their parents, or as a post and a patch."""

from collections.abc import Iterator

from casemill.intake.columns import Columns
from casemill.intake.formats.conventions import KINDS, read_framework_metadata
from casemill.intake.formats.scores import said_of
from casemill.intake.parsing import Fields, hold, identifier, object_in, objects_in, pick, required_id, to_text
from casemill.intake.pieces import Part, Piece
from casemill.intake.shapes import shape, skimmer
from casemill.intake.signals import feedback
from casemill.intake.times import seconds
from casemill.intake.traces.span import Span
from casemill.store.canonical import fingerprint

_ID_LENGTH = 36
_skim_run = skimmer(
    shape(
        read="id run_id dotted_order parent_run_id run_type name start_time end_time error",
        held="inputs outputs extra metadata custom_metadata",
    )
)


def split_run(record: Fields, columns: Columns, trace: str | None = None) -> Iterator[Piece]:
    run = _run_id(record)
    key = (
        identifier(pick(record, "trace_id"))
        or _path(record)[0]
        or trace
        or identifier(pick(record, "parent_run_id"))
        or run
    )
    children = objects_in(record.get("child_runs"))
    part = Part("langsmith", key, record | {"child_runs": None} if children else record, [run])
    # `session_id` on the run itself is the project. The conversation is in the metadata, which children inherit.
    if key == run:
        metadata = _metadata(record, object_in(record.get("extra")))
        if session := pick(metadata, "thread_id", "session_id", "conversation_id"):
            part.session, part.user = to_text(session), identifier(pick(metadata, "user_id"))
            part.time = seconds(pick(record, "start_time"))
        statistics = {name: object_in(each) for name, each in object_in(record.get("feedback_stats")).items()}
        if entries := [feedback(name, pick(each, "avg"), source="average") for name, each in statistics.items()]:
            yield said_of(key, *entries)
    yield part
    for child in children:
        yield from split_run(child | {"parent_run_id": run}, columns, key)


def split_copied_run(record: Fields, columns: Columns) -> Iterator[Piece]:
    """A run as the web page copies it has only inputs and outputs."""
    if "id" not in record:
        record = record | {"id": f"run-{fingerprint([pick(record, 'inputs'), pick(record, 'outputs')])[:16]}"}
    return split_run(record, columns)


def read_run(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = _skim_run(data)
    error = pick(record, "error")
    span = Span(
        "langsmith",
        key,
        _run_id(record),
        parent=identifier(pick(record, "parent_run_id")),
        kind=KINDS.get(pick(record, "run_type")),
        name=identifier(pick(record, "name")),
        start=seconds(pick(record, "start_time")),
        # A patch, or an export made after the run ended, completes the earlier copy.
        updated="ended" if pick(record, "end_time") else None,
        input=hold(record, "inputs"),
        output=hold(record, "outputs"),
        error=to_text(error) if error else None,
    )
    if span.kind or not span.parent:
        extra = object_in(record.get("extra"))
        span.tools = hold(object_in(extra.get("invocation_params")), "tools")
        span.call_id = identifier(pick(extra, "tool_call_id"))
        read_framework_metadata(span, _metadata(record, extra), columns.params)
    return [span]


def _metadata(record: Fields, extra: Fields) -> Fields:
    return object_in(extra.get("metadata") or record.get("metadata") or record.get("custom_metadata"))


def _path(record: Fields) -> list[str]:
    """The ids from the root down to this run."""
    return [segment[-_ID_LENGTH:] for segment in (pick(record, "dotted_order") or "").split(".")]


def _run_id(record: Fields) -> str:
    return required_id(pick(record, "id", "run_id") or _path(record)[-1])
