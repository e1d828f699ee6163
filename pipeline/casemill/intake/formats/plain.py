"""An incident in the plain format, or in a table's row."""

from functools import partial
from typing import Any

from casemill.intake import values
from casemill.intake.columns import Columns
from casemill.intake.dialects.messages import as_fields, is_message, read_messages, role_of, split_transcript
from casemill.intake.dialects.pairing import complete
from casemill.intake.dialects.replies import read_answer
from casemill.intake.dialects.requests import Request, read_request
from casemill.intake.dialects.tools import read_tools
from casemill.intake.parsing import Fields, hold, pick, storable, unpack_literal
from casemill.intake.signals import feedback
from casemill.intake.times import iso_time
from casemill.intake.unusable import Unusable
from casemill_schemas.records import Message

_FACTS = ("time", "consent", "error", "metadata", "score", "session_id", "ticket_id", "trace_id")
_ROLES = ("user", "assistant", "tool", "system")


def read_row(record: Fields, columns: Columns) -> Fields:
    names = columns.by_field(tuple(record))
    cells = {
        field: cell for field in _FACTS if field in names and not values.is_blank(cell := pick(record, names[field]))
    }
    metadata = _metadata(record, cells.get("metadata"), columns)
    tickets = values.names(cells["ticket_id"]) if "ticket_id" in cells else []
    incident = {
        "format": "plain",
        "messages": _messages(record, names),
        "tools": read_tools(hold(record, names.get("tools", "tools"))),
        "time": iso_time(cells["time"], columns.params) if "time" in cells else None,
        "consent": values.strictest(map(values.consent, (cells.get("consent"), metadata.get("consent")))),
        "error": values.text(cells["error"]) if cells.get("error") else None,
        "metadata": metadata,
        "feedback": [feedback(names["score"], cells["score"])] if "score" in cells else [],
        "session_id": values.record_id(cells.get("session_id")),
        "ticket_ids": tickets,
        "aliases": [*tickets, *filter(None, [values.record_id(cells.get("trace_id"))])],
    }
    if not incident["messages"]:
        raise Unusable("the record has no conversation; give it messages, or input and output")
    return incident


def _cell(record: Fields, names: dict[str, str], field: str) -> Any:
    return pick(record, names[field]) if field in names else None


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
    for item in [item for item in request.items if type(item) is not dict or item.get("role") not in _ROLES]:
        if not is_message(item) or ("role" in as_fields(item) and not role_of(as_fields(item))):
            raise Unusable("a message has no role that is known; use system, user, assistant or tool")
    return request


def _question(cell: Any) -> Request:
    if cell is None or (type(cell) is str and not cell.strip()):
        return Request()
    if (type(cell) is not str or cell.startswith(("[", "{"))) and (request := read_request(cell)).items:
        return request
    return Request([{"role": "user", "content": values.text(cell)}])


def _metadata(record: Fields, stated: Any, columns: Columns) -> Fields:
    kept = {name: value for name in columns.params.metadata if (value := pick(record, name)) is not None}
    if stated is not None:
        value = unpack_literal(stated)
        kept |= value if type(value) is dict else {"metadata": stated}
    return storable(kept)
