"""What was sent to a model, or to a whole application."""

from typing import Any

from msgspec import Struct

from casemill.intake.dialects.messages import as_fields, is_message, read_messages, split_transcript
from casemill.intake.parsing import Fields, object_in, pick, unpack

HIDDEN = "__REDACTED__"

_HISTORY_KEYS = ("messages", "contents", "input", "input_messages", "new_message", "prompt", "prompts")
_QUESTION_KEYS = ("question", "query", "user_input", "user_message", "message", "text", "task", "inputs")
_WRAPPER_KEYS = ("request", "body", "kwargs", "args")
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
_TOOL_KEYS = ("tools", "functions", "toolConfig")


class Request(Struct, gc=False):
    """Its messages are still unread: most of them repeat the call before."""

    items: list[Any] = []
    system: Any = None
    tools: Any = None
    is_text: bool = False  # it was flattened to text, which loses the tool calls

    def system_text(self) -> str | None:
        system = self.system
        if system is None:
            return None
        content = pick(system, "parts", "content", "text") if type(system) is dict else system
        messages = read_messages([{"role": "system", "content": content}])
        return messages[0]["content"] if messages else None


def read_request(payload: Any) -> Request:
    """Empty where the payload has no shape that is known."""
    value = unpack(payload)
    if type(value) is dict:
        return _from_object(value)
    if type(value) is list:
        return _from_list(value)
    if type(value) is not str or value.strip() in ("", HIDDEN):
        return Request()
    return Request(split_transcript(value) or [{"role": "user", "content": value}], is_text=True)


def _from_list(items: list[Any]) -> Request:
    # LangChain batches its prompts.
    if items and type(items[0]) is list and not as_fields(items[0]):
        items = items[0]
    if not items or not is_message(items[0]):
        if items and all(type(item) is str for item in items):
            return read_request(items[0]) if len(items) == 1 else Request(items, is_text=True)
        if items and all(type(item) is dict and ("text" in item or "type" in item) for item in items):
            return Request([{"role": "user", "content": items}])
        return read_request(items[0]) if len(items) == 1 and type(items[0]) is dict else Request()
    end = len(items)
    while end and _is_definition(items[end - 1]):
        end -= 1
    return Request(items[:end], tools=[item["content"] for item in items[end:]])


def _is_definition(item: Any) -> bool:
    """Langfuse's LangChain integration appends the tool definitions as if they were results."""
    if type(item) is not dict or item.get("role") != "tool" or item.get("tool_call_id"):
        return False
    content = object_in(item.get("content"))
    return "input_schema" in content or (content.get("type") == "function" and "arguments" not in content)


def _from_object(value: Fields) -> Request:
    if "messages" not in value and is_message(value):
        return Request([value])
    request = Request()
    for key in (*_HISTORY_KEYS, *_QUESTION_KEYS, *_WRAPPER_KEYS):
        if value.get(key) and (request := read_request(value[key])).items:
            break
    if request.is_text and type(earlier := pick(value, "chat_history", "history")) is list:
        request.items = _from_list(earlier).items + request.items
    settings = value | config if type(config := value.get("config")) is dict else value
    request.system = pick(settings, *_SYSTEM_KEYS) or request.system
    request.tools = pick(settings, *_TOOL_KEYS) or request.tools
    return request
