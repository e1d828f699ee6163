"""What a model, or a whole application, answered."""

from typing import Any

from casemill.intake.dialects.messages import as_fields, is_message, read_messages, role_of
from casemill.intake.dialects.requests import HIDDEN
from casemill.intake.dialects.streams import joined_stream
from casemill.intake.parsing import Fields, parsed, pick, to_text, unpack
from casemill_schemas.records import Message

_ALTERNATIVES = ("choices", "candidates", "generations")
_WRAPPER_KEYS = ("message", "output", "outputs", "response", "completion", "body")
_MESSAGE_KEYS = {"content", "text", "tool_calls", "toolCalls", "function_call"}
_BOOKKEEPING_KEYS = {
    "usage",
    "usage_metadata",
    "usageMetadata",
    "finish_reason",
    "finishReason",
    "stop_reason",
    "index",
}
_BOOKKEEPING_KEYS |= {"model", "generation_info", "additional_kwargs", "reasoning", "id", "type", "raw", "status_code"}
_ANSWER_KEYS = (
    "answer",
    "final_answer",
    "final_output",
    "output",
    "result",
    "response",
    "reply",
    "content",
    "text",
    "raw",
)
_BLOCK_TYPES = ("text", "tool_use", "tool_call", "tool-call", "function", "thinking", "output_text")


def read_reply(payload: Any) -> list[Message]:
    """A structured answer that only looks like JSON stays the text that the model wrote."""
    value = joined_stream(unpack(payload))
    if value is None or value in ("", "None", HIDDEN, {}, []):
        return []
    items = _items(value)
    if items is None:
        written = parsed(payload)
        items = [
            {
                "role": "assistant",
                "content": written if type(written) is str and type(value) is not str else to_text(value),
            }
        ]
    return _as_one_answer(
        [each for each in read_messages(items) if each["content"] or each["role"] == "tool" or "tool_calls" in each]
    )


def is_known_reply(value: Any, with_calls: bool) -> bool:
    """Whether it has the shape of an answer, and where it is said to call tools, of one that does."""
    items = _items(joined_stream(value))
    return items is not None and (not with_calls or any("tool_calls" in each for each in read_messages(items)))


def read_answer(payload: Any) -> list[Message]:
    """The output of an application, which names its fields as it likes."""
    value = unpack(payload)
    if type(value) is dict and _items(value) is None and (answer := pick(value, *_ANSWER_KEYS)) is not None:
        return read_answer(answer)
    return read_reply(payload)


def _items(value: Any) -> list[Any] | None:
    if type(value) is list:
        return _list_items(value)
    if type(value) is not dict:
        return None
    if is_message(value) and "messages" not in value:
        return [value if role_of(as_fields(value)) or "type" in value else {**value, "role": "assistant"}]
    for key in _ALTERNATIVES:
        if type(first := value.get(key)) is list:
            while first and type(first) is list:
                first = first[0]
            if not first or (items := _items(first)) is not None:
                return items if first else []
    return _object_items(value)


def _list_items(items: list[Any]) -> list[Any] | None:
    if items and all(map(is_message, items)):
        if all(type(item) is dict and item.get("finish_reason") in ("stop", "length") for item in items):
            return items[:1]
        return [
            item if role_of(as_fields(item)) or "type" in item else {**as_fields(item), "role": "assistant"}
            for item in items
        ]
    if items and all(type(item) is dict and item.get("type") in _BLOCK_TYPES for item in items):
        return [{"role": "assistant", "content": items}]
    if items and any(map(is_message, items)):
        return items
    return _items(items[0]) if len(items) == 1 else None


def _object_items(value: Fields) -> list[Any] | None:
    if type(value.get("messages")) is list:
        return _list_items(value["messages"])
    for key in (*_WRAPPER_KEYS, "content"):
        if type(value.get(key)) in (dict, list) and (items := _items(value[key])) is not None:
            return items
    if value.get("object") == "response" or value.keys() - {"type", "request_id"} == {"error"}:
        return []
    own = value.keys() - _BOOKKEEPING_KEYS
    if own & _MESSAGE_KEYS and (own <= _MESSAGE_KEYS or "finish_reason" in value or own & {"tool_calls", "toolCalls"}):
        return [{**value, "role": "assistant"}]
    if len(own) == 1 and (key := own.pop()) in ("output", "outputs", "completion") and type(value[key]) is str:
        return [{"role": "assistant", "content": value[key]}]
    return None


def _as_one_answer(messages: list[Message]) -> list[Message]:
    """Some instrumentations log each parallel call as a message."""
    if len(messages) < 2 or any(each["role"] != "assistant" for each in messages):
        return messages
    answer: Message = {
        "role": "assistant",
        "content": "\n".join(filter(None, (each["content"] for each in messages))) or None,
    }
    if calls := [call for each in messages for call in each.get("tool_calls", ())]:
        answer["tool_calls"] = calls
    return [answer]
