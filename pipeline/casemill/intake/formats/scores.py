"""Scores and feedback that tracing tools keep beside their traces. Only a person's are annotations."""

from collections.abc import Iterator
from typing import Any

from casemill.intake.annotations import annotate
from casemill.intake.columns import Columns
from casemill.intake.parsing import Fields, identifier, object_in, pick, to_text, whole
from casemill.intake.pieces import Note, Piece
from casemill.intake.signals import feedback, is_low
from casemill.intake.unusable import Unusable


def said_of(target: str, *entries: Fields) -> Note:
    return Note(target, "facts", {"feedback": list(entries)})


def split_langfuse(record: Fields, columns: Columns) -> Iterator[Piece]:
    subject = object_in(record.get("subject"))
    target = pick(record, "traceId", "trace_id", "sessionId", "session_id") or pick(subject, "traceId", "id")
    data_type, source = pick(record, "dataType", "data_type"), to_text(pick(record, "source") or "API").upper()
    value = pick(record, "value")
    if data_type == "BOOLEAN":
        value = str(value).lower() in ("1", "1.0", "true")
    elif data_type != "NUMERIC":
        value = pick(record, "longStringValue", "long_string_value", "stringValue", "string_value", "value")
    name = "expected_outcome" if data_type == "CORRECTION" else pick(record, "name")
    author = pick(record, "authorUserName", "authorUserId", "author_user_id")
    answers = {"reason": pick(record, "comment")} if source == "ANNOTATION" else None
    entry = feedback(name, value, pick(record, "comment"), source.lower())
    yield from _score(target, entry, answers, columns, reviewer=author, time=pick(record, "timestamp"))


def split_langsmith(record: Fields, columns: Columns) -> Iterator[Piece]:
    source = whole(object_in(record.get("feedback_source")))
    kind = to_text(source.get("type") or "api")
    value = pick(record, "value") if type(pick(record, "value")) is str else pick(record, "score", "value")
    answers = {"reason": pick(record, "comment"), "expected_outcome": pick(record, "correction")}
    entry = feedback(pick(record, "key"), value, pick(record, "comment"), kind)
    stated = {"reviewer": pick(source, "user_name", "user_id"), "time": pick(record, "modified_at", "created_at")}
    yield from _score(pick(record, "trace_id", "run_id"), entry, answers if kind == "app" else None, columns, **stated)


def split_phoenix(record: Fields, columns: Columns) -> Iterator[Piece]:
    result = object_in(record.get("result")) or {key.removeprefix("result."): each for key, each in record.items()}
    kind, comment = to_text(pick(record, "annotator_kind") or "LLM").lower(), pick(result, "explanation")
    entry = feedback(pick(record, "name", "annotation_name"), pick(result, "label", "score"), comment, kind)
    target = pick(record, "span_id", "context.span_id", "trace_id", "session_id")
    stated = {"reviewer": pick(record, "user_id"), "time": pick(record, "updated_at", "created_at")}
    yield from _score(target, entry, {"reason": comment} if kind == "human" else None, columns, **stated)


def _score(target: Any, entry: Fields, answers: Fields | None, columns: Columns, **stated: Any) -> Iterator[Piece]:
    if not (target := identifier(target)):
        raise Unusable("the score names no trace or session; export scores with their subject")
    if answers is None:
        yield said_of(target, entry)
        return
    answers = answers | {entry["name"]: entry["value"]} if "value" in entry else answers
    for piece in annotate(target, answers, columns, **stated):
        yield Note(target, "answer", piece.value) if isinstance(piece, Note) else piece
    if is_low(entry):
        yield Note(target, "facts", {"signals": ["low_score"]})
