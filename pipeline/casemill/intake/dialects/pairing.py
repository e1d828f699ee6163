"""Which call a tool result answers."""

import re
from collections.abc import Sequence

from casemill_schemas.records import Message, ToolCall

_EMBEDDED_FILE = re.compile(r"data:[\w.+/-]*;base64,[A-Za-z0-9+/=]+")


def answered_by(result: Message, waiting: Sequence[ToolCall]) -> int | None:
    """The place of its call among the unanswered ones. Ids repeat and may be missing, so the earliest fit counts."""
    call_id, name = result.get("tool_call_id"), result.get("name")
    if call_id:
        for place, call in enumerate(waiting):
            if call["id"] == call_id:
                return place
    for place, call in enumerate(waiting):
        if not (call_id and call["id"]) and name in (None, call["function"]["name"]):
            return place
    return None


def complete(messages: list[Message]) -> list[Message]:
    """Gives each call an id and each result the id and name of its call. Embedded files cannot be scrubbed, and go."""
    waiting: list[ToolCall] = []
    unnamed: list[ToolCall] = []
    pairs: list[tuple[Message, ToolCall]] = []
    for step, message in enumerate(messages):
        if (content := message["content"]) and ";base64," in content:
            message["content"] = _EMBEDDED_FILE.sub("[file]", content)
        if "tool_calls" in message:
            waiting += message["tool_calls"]
            unnamed += [call for call in message["tool_calls"] if not call["id"]]
        elif message["role"] == "tool":
            if (place := answered_by(message, waiting)) is None:
                message.setdefault("tool_call_id", f"result-{step}")
                message.setdefault("name", "unknown")
            else:
                pairs.append((message, waiting.pop(place)))
    for number, call in enumerate(unnamed, 1):
        call["id"] = f"call-{number}"
    for result, call in pairs:
        result["tool_call_id"], result["name"] = call["id"], call["function"]["name"]
    return messages
