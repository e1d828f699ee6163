"""Logged requests and responses. Without an id for their conversation, they are chained by their history."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from casemill.intake import values
from casemill.intake.columns import Columns
from casemill.intake.dialects.messages import as_fields, read_messages, role_of
from casemill.intake.dialects.replies import read_reply
from casemill.intake.dialects.requests import read_request
from casemill.intake.formats.conventions import keep_metadata
from casemill.intake.parsing import Fields, encode, identifier, object_in, parse, pick, to_text, unpack, whole
from casemill.intake.pieces import Note, Part, Piece
from casemill.intake.times import seconds
from casemill.intake.traces.span import Span
from casemill.intake.unusable import Unusable
from casemill_schemas.records import Message

REQUEST_KEYS = ("request", "request_body", "requestBody", "body")
RESPONSE_KEYS = ("response", "response_body", "responseBody")
_SESSION_KEYS = ("session_id", "conversation_id", "thread_id")


def split_exchange(record: Fields, columns: Columns) -> Iterator[Piece]:
    request, response = _bodies(record)
    answer, reply = object_in(response), read_reply(response)
    items = read_request(pick(request, "messages", "contents", "input", "prompt")).items
    if not items:
        raise Unusable("the logged call has no messages; log the request's body beside the response")
    ids = [pick(record, "id", "custom_id", "request_id"), answer.get("id")]
    names = [name for name in map(identifier, ids) if name]
    metadata = object_in(request.get("metadata")) | object_in(record.get("metadata"))
    trace = identifier(pick(record, "trace_id"))
    session = identifier(pick(record, *_SESSION_KEYS) or pick(metadata, *_SESSION_KEYS))
    own = names[0] if names else f"call-{_hash([items, reply])}"
    part = Part("exchange", trace or session or own, record, names, session)
    if trace and session:
        part.time = _time(record, answer)
    elif not trace and not session:
        questions = list(map(_question, items))
        part.links = [_link(questions, reply), *names]
        part.previous = identifier(pick(request, "previous_response_id")) or _previous_link(items, questions)
    yield part
    # Of a chain only the last call is read again, so what the others say besides is noted now.
    facts = {"consent": values.consent(pick(record, "consent") if "consent" in record else pick(metadata, "consent"))}
    if facts["consent"] is not None:
        yield Note(part.key, "facts", facts)


def read_exchange(data: bytes, key: str, columns: Columns) -> list[Span]:
    record = parse(data)
    request, response = _bodies(record)
    answer = object_in(response)
    error = answer.get("error") or pick(record, "error")
    span = Span(
        _format(request, answer),
        identifier(pick(record, "trace_id")) or "",
        identifier(answer.get("id")) or _hash([request, response]),
        kind="model",
        start=_time(record, answer),
        input=request,
        output=response,
        error=to_text(object_in(error).get("message") or error) if error else None,
        follows=identifier(request.get("previous_response_id")),
    )
    keep_metadata(
        span, request | object_in(request.get("metadata")) | whole(object_in(record.get("metadata"))), columns.params
    )
    return [span]


def _bodies(record: Fields) -> tuple[Fields, Any]:
    """The request, skimmed, and the response. A stored completion has the request's keys beside the response's."""
    request, response = next((record[key] for key in REQUEST_KEYS if key in record), None), pick(record, *RESPONSE_KEYS)
    if request is None:
        response = response or whole({key: value for key, value in record.items() if key not in ("messages", "input")})
    fields = record if request is None else object_in(request) or {"input": request}
    response = unpack(response)
    if type(response) is dict and "body" in response:
        response = unpack(response["body"])
    return object_in(fields["body"]) if "body" in fields else fields, response


def _time(record: Fields, answer: Fields) -> float | None:
    return seconds(
        pick(record, "timestamp", "time", "created_at", "start_time") or pick(answer, "created", "created_at")
    )


def _format(request: Fields, answer: Fields) -> str:
    if "contents" in request:
        return "gemini"
    if (
        answer.get("type") in ("message", "error")
        or "system" in request
        or str(request.get("model")).startswith("claude")
    ):
        return "anthropic"
    return "openai-chat" if "messages" in request else "openai-responses"


def _previous_link(items: list[Any], questions: list[str]) -> str | None:
    """The link of the call that gave the last answer in this history."""
    end = len(items)
    while end and not _is_answer(items[end - 1]):
        end -= 1
    start = end
    while start and _is_answer(items[start - 1]):
        start -= 1
    return _link(questions[:start], read_messages(items[start:end])) if end else None


def _is_answer(item: Any) -> bool:
    fields = as_fields(item)
    role = role_of(fields)
    return role == "assistant" or (role is None and not str(fields.get("type")).endswith("_output"))


def _question(item: Any) -> str:
    """The text of a user's message, whether or not a cache marker made parts of it. Empty for other items."""
    if type(item) is not dict or item.get("role") != "user":
        return ""
    content = item.get("content") or item.get("parts") or ""
    if type(content) is list:
        return "".join([str(part.get("text", "")) for part in content if type(part) is dict])
    return to_text(content)


def _link(questions: list[str], reply: list[Message]) -> str:
    """The same for a call and for a later history that repeats it: its length, its questions and its answer."""
    calls = [call["id"] or call["function"]["name"] for message in reply for call in message.get("tool_calls", ())]
    return _hash([questions, calls or "".join(message["content"] or "" for message in reply).strip()])


def _hash(value: Any) -> str:
    return sha256(encode(value)).hexdigest()[:16]
