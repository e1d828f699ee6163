"""The plain formats, and any other table: a row is an incident, an annotation, a ticket, or several of them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from casemill.intake import values
from casemill.intake.annotations import ANSWER_FIELDS, REVIEW_FIELDS, annotate
from casemill.intake.columns import Columns
from casemill.intake.dialects.messages import as_fields, is_message, read_messages, role_of, split_transcript
from casemill.intake.dialects.pairing import complete
from casemill.intake.dialects.replies import read_answer
from casemill.intake.dialects.requests import Request, read_request
from casemill.intake.dialects.tools import read_tools
from casemill.intake.formats.tickets import split_ticket
from casemill.intake.parsing import Fields, hold, object_in, pick, storable, unpack_literal, whole
from casemill.intake.pieces import Note, Part, Piece
from casemill.intake.signals import feedback
from casemill.intake.times import iso_time
from casemill.intake.unusable import Unusable
from casemill.store.canonical import fingerprint
from casemill_schemas.records import Message

ID_FIELDS = ("incident_id", "trace_id", "id", "ticket_id", "session_id")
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
    key = row_id(record, names)
    is_review = not REVIEW_FIELDS.isdisjoint(names)
    if not _CONVERSATION_FIELDS.isdisjoint(names):
        # A column of conversations beside a reviewer's answers may only show what another file holds in full.
        if not is_review:
            yield Part("row", key or _content_id(record, names, columns), record)
            return
        if excerpt := excerpt_of(record, key, "plain", columns):
            key = excerpt.key
            yield excerpt
    elif ("subject" in names or "description" in names) and not (is_review and "incident_id" in names):
        key = yield from split_ticket(whole(record), names, columns)
        if not is_review:
            return
    answers = {name: pick(record, name) for name in record if columns.field(name) not in _CONTEXT_FIELDS}
    for piece in annotate(key or "", answers, columns):
        yield piece if key or not isinstance(piece, Note) else Unusable("the row has answers but no incident_id")


def row_id(record: Fields, names: dict[str, str]) -> str | None:
    """A session names an annotation's incident, but not a conversation of its own: it may have several."""
    fields = ID_FIELDS if _CONVERSATION_FIELDS.isdisjoint(names) else ID_FIELDS[:3]
    if "trace_id" in names and REVIEW_FIELDS.isdisjoint(names):
        fields = ("incident_id", "id", "trace_id")
    for field in fields:
        if field in names and (key := values.record_id(pick(record, names[field]))):
            return key
    return None


def excerpt_of(record: Fields, key: str | None, format: str, columns: Columns) -> Part | None:
    """The conversation beside an annotation. It is the incident only if no other record is.

    Where the record points to an incident elsewhere, a bare question or a preview is no conversation.
    """
    names = columns.by_field(tuple(record))
    if _CONVERSATION_FIELDS.isdisjoint(names):
        return None
    points_elsewhere = key and (format != "plain" or "incident_id" in names or "trace_id" in names)
    try:
        incident = read_row(record, columns) | {"format": format}
    except Unusable:
        if points_elsewhere:
            return None
        raise
    if points_elsewhere and not any(message["role"] == "assistant" for message in incident["messages"]):
        return None
    return Part("excerpt", key or _content_id(record, names, columns), incident)


def read_row(record: Fields, columns: Columns) -> Fields:
    names = columns.by_field(tuple(record))
    cell = partial(_cell, record, names)
    metadata = _metadata(record, cell("metadata"), columns)
    incident = {
        "format": "plain",
        "messages": _messages(record, names),
        "tools": _tools(hold(record, names["tools"])) if "tools" in names else [],
        "consent": values.strictest(
            values.consent(each) for each in (cell("consent"), metadata.get("consent")) if each is not None
        ),
        "metadata": metadata,
    }
    if not incident["messages"]:
        raise Unusable("the record has no conversation; give it messages, or input and output")
    for field, read in _OPTIONAL.items():
        if field in names and not values.is_blank(value := cell(field)) and value is not False:
            incident |= read(value, names[field], columns)
    return incident


_OPTIONAL: dict[str, Callable[..., Fields]] = {
    "time": lambda value, _, columns: {"time": iso_time(value, columns.params)},
    "error": lambda value, *_: {"error": values.text(value)},
    "score": lambda value, name, _: {"feedback": [feedback(name, value)]},
    "session_id": lambda value, *_: {"session_id": values.record_id(value)},
    "ticket_id": lambda value, *_: {"ticket_ids": values.names(value), "aliases": values.names(value)},
}


def _cell(record: Fields, names: dict[str, str], field: str) -> Any:
    return pick(record, names[field]) if field in names else None


def _content_id(record: Fields, names: dict[str, str], columns: Columns) -> str:
    """The same for one conversation at one time, in whatever file it stands."""
    time = _cell(record, names, "time") if REVIEW_FIELDS.isdisjoint(names) else None
    facts = [_messages(record, names), time and iso_time(time, columns.params), _cell(record, names, "session_id")]
    return f"incident-{fingerprint(facts)[:16]}"


def _messages(record: Fields, names: dict[str, str]) -> list[Message]:
    cell = partial(_cell, record, names)
    history, question, output = cell("messages"), cell("input"), cell("output")
    request = _history(history) if history else _question(question)
    system = Request(system=cell("system") or request.system).system_text()
    messages = read_messages(request.items)
    if system and not (messages and messages[0]["role"] == "system"):
        messages.insert(0, {"role": "system", "content": system})
    if messages and output is not None and messages[-1]["role"] != "assistant":
        is_text = type(output) is str and not output.startswith(('{"', "[{"))
        messages += [{"role": "assistant", "content": values.text(output)}] if is_text else read_answer(output)
    return complete(messages)


def _history(cell: Any) -> Request:
    value = unpack_literal(cell)
    if type(value) is str:
        if turns := split_transcript(values.text(value)):
            return Request(turns)
        raise Unusable("messages is neither valid JSON nor lines that open with user: and assistant:")
    request = Request(value) if type(value) is list else read_request(value)
    for item in request.items:
        if type(item) is not dict or item.get("role") not in ("user", "assistant", "tool", "system"):
            if not is_message(item) or ("role" in as_fields(item) and not role_of(as_fields(item))):
                raise Unusable("a message has no role that is known; use system, user, assistant or tool")
    return request


def _question(cell: Any) -> Request:
    if cell is None or (type(cell) is str and not cell.strip()):
        return Request()
    if (type(cell) is not str or cell.startswith(("[", "{"))) and (request := read_request(cell)).items:
        return request
    return Request([{"role": "user", "content": values.text(cell)}])


def _tools(cell: Any) -> Any:
    return storable(list(read_tools(unpack_literal(cell))))


def _metadata(record: Fields, stated: Any, columns: Columns) -> Fields:
    kept = {name: pick(record, name) for name in columns.params.metadata if pick(record, name) is not None}
    if values.is_blank(stated):
        return storable(kept)
    return storable(
        (object_in(unpack_literal(stated)) or ({"metadata": stated} if stated not in ({}, "{}") else {})) | kept
    )
