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
from casemill.intake.parsing import Fields, encode, identifier, object_in, pick, to_text, unpack, whole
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
    answer, items, reply = object_in(response), read_request(request).items, read_reply(response)
    if not items:
        raise Unusable("the logged call has no messages; log the request's body beside the response")
    ids = [pick(record, "id", "custom_id", "request_id"), answer.get("id")]
    names = [name for name in map(identifier, ids) if name]
    metadata = object_in(request.get("metadata")) | object_in(record.get("metadata"))
    trace = identifier(pick(record, "trace_id"))
    session = identifier(pick(record, *_SESSION_KEYS) or pick(metadata, *_SESSION_KEYS))
    own = names[0] if names else f"call-{_hash([request, reply])}"
    part = Part("exchange", trace or session or own, record, names, session)
    if trace and session:
        part.time = _time(record, answer)
    elif not trace and not session:
        part.links = [_link(items, len(items), reply), *names]
        part.previous = identifier(request.get("previous_response_id")) or _previous_link(items)
    yield part
    # Of a chain only the last call is read again, so what the others say besides is noted now.
    facts = {"consent": values.consent(pick(record, "consent") if "consent" in record else pick(metadata, "consent"))}
    if facts["consent"] is not None:
        yield Note(part.key, "facts", facts)


def read_exchange(record: Fields, key: str, columns: Columns) -> list[Span]:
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
    """A stored completion has the request's keys beside the response's."""
    request, response = (unpack(pick(record, *keys)) for keys in (REQUEST_KEYS, RESPONSE_KEYS))
    if request is None:
        request = whole(record)
        response = response or {key: value for key, value in request.items() if key not in ("messages", "input")}
    request, response = (
        unpack(each["body"]) if type(each) is dict and "body" in each else each for each in (request, response)
    )
    return request if type(request) is dict else {"input": request}, response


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


def _previous_link(items: list[Any]) -> str | None:
    """The link of the call that gave the last answer in this history."""
    end = len(items)
    while end and not _is_answer(items[end - 1]):
        end -= 1
    start = end
    while start and _is_answer(items[start - 1]):
        start -= 1
    return _link(items, start, read_messages(items[start:end])) if end else None


def _is_answer(item: Any) -> bool:
    fields = as_fields(item)
    role = role_of(fields)
    return role == "assistant" or (role is None and not str(fields.get("type")).endswith("_output"))


def _link(items: list[Any], end: int, reply: list[Message]) -> str:
    """The same for a call and for a later history that repeats it: its length, its questions and its answer."""
    asked = [item for item in items[:end] if type(item) is dict and item.get("role") == "user"]
    questions = [message["content"] for message in read_messages(asked) if message["role"] == "user"]
    calls = [call["id"] or call["function"]["name"] for message in reply for call in message.get("tool_calls", ())]
    return _hash([end, questions, calls or "".join(message["content"] or "" for message in reply).strip()])


def _hash(value: Any) -> str:
    return sha256(encode(value)).hexdigest()[:16]
