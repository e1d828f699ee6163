"""Which call a tool result answers."""

import re
from collections.abc import Container, Sequence

from casemill_schemas.records import Message, ToolCall

_EMBEDDED_FILE = re.compile(r"data:[\w.+/-]*;base64,[A-Za-z0-9+/=]+")


def answered_by(
    result: Message, waiting: Sequence[ToolCall], quoted: Container[str | None] | None = None
) -> int | None:
    """The place of its call among the unanswered ones. Ids repeat and may be missing, so the earliest fit counts.

    Some instrumentations give a call one id and its result another, so an id that is not among those `quoted` by the
    results counts as missing.
    """
    call_id, name = result.get("tool_call_id"), result.get("name")
    if call_id:
        for place, call in enumerate(waiting):
            if call["id"] == call_id:
                return place
    for place, call in enumerate(waiting):
        is_free = not (call_id and call["id"]) or (quoted is not None and call["id"] not in quoted)
        if is_free and name in (None, call["function"]["name"]):
            return place
    return None


def quoted_ids(messages: list[Message]) -> set[str | None]:
    return {message.get("tool_call_id") for message in messages}


def complete(messages: list[Message]) -> list[Message]:
    """Gives each call an id and each result the id and name of its call. Embedded files cannot be scrubbed, and go."""
    waiting: list[ToolCall] = []
    unnamed: list[ToolCall] = []
    pairs: list[tuple[Message, ToolCall]] = []
    quoted = quoted_ids(messages)
    for step, message in enumerate(messages):
        if (content := message["content"]) and ";base64," in content:
            message["content"] = _EMBEDDED_FILE.sub("[file]", content)
        if "tool_calls" in message:
            waiting += message["tool_calls"]
            unnamed += [call for call in message["tool_calls"] if not call["id"]]
        elif message["role"] == "tool":
            if (place := answered_by(message, waiting, quoted)) is None:
                message.setdefault("tool_call_id", f"result-{step}")
                message.setdefault("name", "unknown")
            else:
                pairs.append((message, waiting.pop(place)))
    for number, call in enumerate(unnamed, 1):
        call["id"] = f"call-{number}"
    for result, call in pairs:
        result["tool_call_id"], result["name"] = call["id"], call["function"]["name"]
    return messages
