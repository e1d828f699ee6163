"""Tickets of Jira, Zendesk, PagerDuty or any table. One that names a trace joins it; another is an incident itself."""

import re
from collections.abc import Iterator
from typing import Any

from casemill.intake import values
from casemill.intake.annotations import ANSWER_FIELDS, REVIEW_FIELDS, annotate
from casemill.intake.columns import Columns, squeezed
from casemill.intake.formats.scores import said_of
from casemill.intake.parsing import Fields, array_in, identifier, object_in, objects_in, pick, storable, to_text, whole
from casemill.intake.pieces import Part, Piece
from casemill.intake.signals import feedback
from casemill.intake.times import iso_time
from casemill.intake.unusable import Unusable
from casemill.store.canonical import fingerprint

_FORMATS = {
    **dict.fromkeys(("issuekey", "问题关键字", "事务关键字"), "jira"),
    **dict.fromkeys(("requester", "requesterid"), "zendesk"),
    "incidentnumber": "pagerduty",
}
# Order numbers and dates are all digits, and must not join a ticket to an incident that is numbered alike.
_ID_LIKE = re.compile(r"(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{5,128}(?![\w-])", re.ASCII)
# In a ticket, these columns hold its comments and the people who work on it.
_ANSWERS = ANSWER_FIELDS - {"reason", "agent", "group"}
_ISSUE_KEY = re.compile(r"[A-Z][A-Z0-9_]+-\d+")
_MENTION = re.compile(r"\[~[^\]\n]{1,200}\]")


def split_ticket(row: Fields, names: dict[str, str], columns: Columns) -> Iterator[Piece]:
    """Columns that name people are left out."""
    cells = {field: row[name] for field, name in names.items() if not values.is_blank(row[name])}
    format = min((_FORMATS[name] for name in map(squeezed, row) if name in _FORMATS), default="ticket")
    text = "\n\n".join(dict.fromkeys(_prose(cells[field]) for field in ("subject", "description") if field in cells))
    if not text:
        raise Unusable("the ticket has neither a subject nor a description")
    number = values.record_id(pick(cells, "ticket_id", "id", "incident_id"))
    if not number and "ticket_id" in names:
        raise Unusable("the ticket has no id")
    is_review = not REVIEW_FIELDS.isdisjoint(names)
    key = number or f"ticket-{fingerprint(text)[:16]}"
    # Every tool numbers its tickets from 1. A reviewer's own sheet may mean the incident of that number.
    if key.isdigit() and (format != "ticket" or "ticket_id" in names or not is_review):
        key = f"{format}-{key}"
    # Such a key is an alias only: decisions, cases and erasures may name the ticket by the id made of its text.
    issue = None if number else _issue_key(row)
    if issue:
        format, number = "jira", issue
    comments = _comments(cells.get("reason"), format)
    incident = {
        "format": format,
        "messages": [{"role": "user", "content": text}],
        "tools": [],
        "time": iso_time(cells["time"], columns.params) if "time" in cells else None,
        "consent": values.consent(cells.get("consent")),
        "metadata": _metadata(row, cells, columns),
        "feedback": [feedback("ticket", None, text, format), *_rating(cells.get("score"), format), *comments],
        "ticket_ids": [issue or key],
        "aliases": [issue] if issue else [],
    }
    linked = [
        values.record_id(cells[field]) or "" for field in ("trace_id", "incident_id", "session_id") if field in cells
    ]
    mentions = {*linked, *_ID_LIKE.findall(" ".join(map(_searchable, row.values())))} - {key, number}
    yield Part("ticket", key, incident, [number] if number else [], mentions=sorted(mentions))
    if is_review:
        yield from annotate(key, {names[field]: cells[field] for field in _ANSWERS & cells.keys()}, columns)


def split_zendesk_comment(record: Fields, columns: Columns) -> Iterator[Piece]:
    if not (ticket := identifier(pick(record, "ticket_id"))):
        raise Unusable("a Zendesk comment that names no ticket; use the admin export in JSON, which has both together")
    yield said_of(f"zendesk-{ticket}", *_comments([whole(record)], "zendesk"))


def _issue_key(row: Fields) -> str | None:
    """Jira's spreadsheet exports head it with a word that other tables use for anything."""
    cells = (values.text(cell) for name, cell in row.items() if squeezed(name) in ("key", "关键字", "问题键"))
    return next(filter(_ISSUE_KEY.fullmatch, cells), None)


def _prose(cell: Any) -> str:
    return _MENTION.sub("[someone]", values.text(cell))


def _searchable(cell: Any) -> str:
    return cell if type(cell) is str else to_text(cell).replace("\\n", " ")


def _comments(cell: Any, format: str) -> list[Fields]:
    """Zendesk's are objects. Jira's are `date;author;text`."""
    if bodies := [pick(each, "plain_body", "body") for each in objects_in(cell)]:
        texts = bodies
    else:
        texts = [values.text(each).split(";", 2)[-1] if format == "jira" else each for each in array_in(cell) or [cell]]
    return [feedback("comment", None, _prose(text), format) for text in texts if text]


def _rating(cell: Any, format: str) -> list[Fields]:
    rating = object_in(cell) or {"score": cell}
    if squeezed(str(rating.get("score"))) in ("none", "offered", "unoffered", "notoffered"):
        return []
    return [feedback("satisfaction", rating["score"], rating.get("comment"), format)]


def _metadata(row: Fields, cells: Fields, columns: Columns) -> Fields:
    kept: Fields = {field: values.text(cells[field]) for field in ("status", "priority") if field in cells}
    if tags := values.names(cells.get("tags")):
        kept["tags"] = sorted(tags)
    return storable(kept | {name: row[name] for name in columns.params.metadata if not values.is_blank(row.get(name))})
