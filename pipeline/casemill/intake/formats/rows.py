"""The plain formats, and any other table: a row is an incident, an annotation, a ticket, or several of them."""

from collections.abc import Iterator

from casemill.intake import values
from casemill.intake.annotations import ANSWER_FIELDS, REVIEW_FIELDS, annotate
from casemill.intake.columns import Columns
from casemill.intake.formats.plain import read_row
from casemill.intake.formats.tickets import split_ticket
from casemill.intake.parsing import Fields, hold, pick, whole
from casemill.intake.pieces import Note, Part, Piece
from casemill.intake.unusable import Unusable
from casemill.store.canonical import fingerprint

ID_FIELDS = ("incident_id", "trace_id", "id", "ticket_id", "session_id")
_TOTALS = ("total", "totals", "sum", "合计", "总计")
_CONVERSATION_FIELDS = frozenset({"messages", "input"})
_CONTEXT_FIELDS = {
    *ID_FIELDS,
    *_CONVERSATION_FIELDS,
    "system",
    "output",
    "tools",
    "error",
    "metadata",
    "subject",
    "description",
}


def is_row(names: dict[str, str]) -> bool:
    has_id = not names.keys().isdisjoint(ID_FIELDS)
    return bool(
        names.keys() & {*_CONVERSATION_FIELDS, "subject", "description"}
        or (has_id and names.keys() & {*ANSWER_FIELDS, "score"})
    )


def split_row(record: Fields, columns: Columns) -> Iterator[Piece]:
    names = columns.by_field(tuple(record))
    is_review = not REVIEW_FIELDS.isdisjoint(names)
    if _is_ticket(record, names, is_review):
        return split_ticket(whole(record), names, columns)
    return (_split_review if is_review or _CONVERSATION_FIELDS.isdisjoint(names) else _split_incident)(
        record, names, columns
    )


def _is_ticket(record: Fields, names: dict[str, str], is_review: bool) -> bool:
    if "subject" not in names and "description" not in names:
        return False
    has_conversation = any(hold(record, names[field]) for field in _CONVERSATION_FIELDS if field in names)
    return not has_conversation and not (is_review and "incident_id" in names)


def _split_incident(record: Fields, names: dict[str, str], columns: Columns) -> Iterator[Piece]:
    key = first_id(record, names, "incident_id", "id", "trace_id") or _content_id(record, columns, "time", "session_id")
    yield Part("row", key, record)
    # A refusal holds even if this copy of the incident is rejected and another is not.
    if "consent" in names and values.consent(pick(record, names["consent"])) is False:
        yield Note(key, "facts", {"consent": False})


def _split_review(record: Fields, names: dict[str, str], columns: Columns) -> Iterator[Piece]:
    # A session or a ticket names an annotation's incident, but not a conversation: it may have several.
    key = first_id(record, names, *(ID_FIELDS if _CONVERSATION_FIELDS.isdisjoint(names) else ID_FIELDS[:3]))
    if key and key.casefold() in _TOTALS:
        raise Unusable("a row of totals is no annotation")
    if excerpt := excerpt_of(record, key, "plain", columns):
        key = excerpt.key
        yield excerpt
    answers = {name: pick(record, name) for name in record if columns.field(name) not in _CONTEXT_FIELDS}
    for piece in annotate(key or "", answers, columns):
        yield piece if key or not isinstance(piece, Note) else Unusable("the row has answers but no incident_id")


def first_id(record: Fields, names: dict[str, str], *fields: str) -> str | None:
    ids = (values.record_id(pick(record, names[field])) for field in fields if field in names)
    return next(filter(None, ids), None)


def excerpt_of(record: Fields, key: str | None, format: str, columns: Columns) -> Part | None:
    """The conversation beside an annotation. It is the incident only if no other record is.

    Where the record points to an incident elsewhere, a bare question or a preview is no conversation.
    """
    names = columns.by_field(tuple(record))
    if _CONVERSATION_FIELDS.isdisjoint(names):
        return None
    points_elsewhere = key and (format != "plain" or "incident_id" in names or "trace_id" in names)
    try:
        incident: Fields = read_row(record, columns) | {"format": format}
    except Unusable:
        if points_elsewhere:
            return None
        raise
    if points_elsewhere and not any(message["role"] == "assistant" for message in incident["messages"]):
        return None
    return Part("excerpt", key or _content_id(record, columns), incident)


def _content_id(record: Fields, columns: Columns, *keys: str) -> str:
    """The same for one conversation, in whatever file it stands."""
    incident = read_row(record, columns)
    digest = fingerprint([incident[key] for key in ("messages", *keys)])
    return f"incident-{digest[:16]}"
