"""Messages of OpenAI chat and Responses, Anthropic, LangChain, Gemini and the GenAI conventions."""

import re
from collections.abc import Iterable
from typing import Any

from casemill.intake.columns import squeezed
from casemill.intake.dialects.content import holds_calls, printed_parts, read_call, read_parts, read_result
from casemill.intake.parsing import Fields, array_in, pick, to_text, unpack, unpack_literal
from casemill_schemas.records import Message

_ROLES = {
    name: role
    for role, names in {
        "system": "system developer 系统",
        "user": "user human customer client visitor 用户 客户 顾客",
        "assistant": "assistant ai model gpt bot chatbot agent 助手 客服 机器人",
        "tool": "tool function observation ipython 工具",
    }.items()
    for name in names.split()
}
_SPEAKERS = ("user", "assistant", "system")
_CHAT_KEYS = {"role", "content", "tool_calls", "tool_call_id", "name"}
_TURN = re.compile(rf"^({'|'.join(_ROLES)})(?:: ?|：)", re.MULTILINE | re.IGNORECASE)
_PRINTED_FIELD = re.compile(r"""\b(\w++)=('(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|\[\{.*?\}\](?= \w+=|$))""")
_RESPONSES_CALLS = ("function_call", "custom_tool_call", "mcp_call")
_RESPONSES_RESULTS = ("function_call_output", "custom_tool_call_output", "function_call_result")


def read_messages(items: Iterable[Any]) -> list[Message]:
    messages: list[Message] = []
    for item in items:
        # Most messages are in the OpenAI chat shape already, and this loop is where large inboxes spend their time.
        if type(item) is dict and item.keys() <= _CHAT_KEYS:
            role, content = item.get("role"), item.get("content")
            if type(content) is str and len(item) == 2 and role in _SPEAKERS and content[:1] != "[":
                messages.append({"role": role, "content": content})
                continue
            if role == "tool" and type(content) is str and type(call_id := item.get("tool_call_id")) is str and call_id:
                result: Message = {"role": role, "content": content, "tool_call_id": call_id}
                if type(name := item.get("name")) is str:
                    result["name"] = name
                messages.append(result)
                continue
            if role == "assistant" and not content and type(calls := item.get("tool_calls")) is list and calls:
                messages.append({"role": role, "content": None, "tool_calls": list(map(read_call, calls))})
                continue
        _add(as_fields(item), messages)
    return messages


def role_of(item: Fields) -> str | None:
    """The role under any of its names; None for an item that is no message."""
    name = item.get("role") or pick(item, "from", "speaker", "sender", "author", "type", "event.name")
    if type(name) is not str:
        return None
    return _ROLES.get(name) or _ROLES.get(re.sub("^genai|^messagerole|message(chunk)?$", "", squeezed(name)))


def is_message(item: Any) -> bool:
    """Whether it is a message, or another item of a Responses history."""
    if type(item) is str and not item.startswith(("role=", "{")):
        return False
    fields = as_fields(item)
    return bool("role" in fields or role_of(fields) or "parts" in fields or _is_responses_item(fields))


def as_fields(item: Any) -> Fields:
    """A message out of whatever wraps or spells it."""
    if type(item) is dict:
        if "role" in item:
            return item
        if type(item.get("kwargs")) is dict and type(item.get("id")) is list:
            return {**item["kwargs"], "type": item["id"][-1]}
        if type(item.get("data")) is dict and "type" in item:
            return {"type": item["type"], **item["data"]}
        return as_fields(item["message"]) if type(item.get("message")) is dict else item
    if type(item) is list and len(item) == 2 and str(item[0]).lower() in _ROLES:
        return {"role": item[0], "content": item[1]}
    if type(item) is not str:
        return {}
    if item.startswith("role="):
        return {key: unpack_literal(value) if value[0] != '"' else _quoted(value) for key, value in _printed(item)}
    if type(value := unpack(item)) is dict and role_of(fields := as_fields(value)):
        return fields
    turn = _TURN.match(item)
    return {"role": turn[1], "content": item[turn.end() :]} if turn else {"role": "user", "content": item}


def _printed(text: str) -> list[tuple[str, str]]:
    """The fields of a pydantic message that was logged with `str`. Of a repeated name, the first counts."""
    return _PRINTED_FIELD.findall(text)[::-1]


def _quoted(literal: str) -> Any:
    return unpack_literal(f"[{literal}]")[0]


def split_transcript(text: str) -> list[Fields]:
    """The turns of a text whose lines open with `user:` and the like; none if it is other text."""
    if not _TURN.match(text):
        return []
    pieces = _TURN.split(text)[1:]
    return [{"role": role, "content": said.strip()} for role, said in zip(pieces[::2], pieces[1::2], strict=True)]


def _is_responses_item(item: Fields) -> bool:
    kind = item.get("type")
    return type(kind) is str and (kind.endswith(("_call", "_call_output", "_call_result")) or kind == "reasoning")


def _add(item: Fields, messages: list[Message]) -> None:
    role = role_of(item)
    if role is None and "role" not in item and "parts" not in item:
        _add_responses_item(item, messages)
        return
    content = item.get("content")
    if content is None:
        content = pick(item, "parts", "contents", "blocks", "text", "value", "message", "refusal")
    role = role or ("tool" if item.get("tool_call_id") else "user")
    if role != "user" and "tool_call_id" not in item and holds_calls(content):
        role, content = "assistant", unpack(content)
    added = _read_tool(item, content) if role == "tool" else _read_speaker(role, item, content)
    if type(agent := item.get("agent")) is str:
        for message in added:
            message["agent"] = agent
    messages += added


def _read_tool(item: Fields, content: Any) -> list[Message]:
    if item.keys() == {"role"}:  # the result was not logged here, and the tool's own span may have it
        return []
    listed = printed_parts(content) if type(content) is str and content.startswith('[{"toolResult"') else content
    if type(listed) is list and (parts := read_parts("user", listed)) and parts[0]["role"] == "tool":
        return parts
    if type(extra := item.get("additional_kwargs")) is dict:
        item = extra | item
    return [read_result(item if item.get("content") is content else {**item, "content": content})]


def _read_speaker(role: Any, item: Fields, content: Any) -> list[Message]:
    if type(content) is dict and ("parts" in content or "type" in content):
        content = content.get("parts") or [content]
    elif type(content) is str:
        content = printed_parts(content) or content
    messages: list[Message]
    if type(content) is list:
        messages = read_parts(role, content)
    else:
        messages = [{"role": role, "content": None if content is None or content == "" else to_text(content)}]
    # LangChain repeats the calls among the content's blocks.
    if role == "assistant" and (calls := _listed_calls(item)):
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": None})
        messages[-1]["tool_calls"] = list(map(read_call, calls))
    return messages


def _listed_calls(item: Fields) -> list[Any]:
    calls = array_in(item.get("tool_calls") or item.get("toolCalls"))
    if invalid := item.get("invalid_tool_calls"):
        calls = calls + array_in(invalid)
    if calls:
        return calls
    if call := item.get("function_call"):
        return [call]
    if name := item.get("function_call_name"):
        return [{"name": name, "arguments": item.get("function_call_arguments_json")}]
    return _listed_calls(extra) if type(extra := item.get("additional_kwargs")) is dict else []


def _add_responses_item(item: Fields, messages: list[Message]) -> None:
    kind = item.get("type")
    if kind in _RESPONSES_CALLS:
        # The text and the calls of one answer come as separate items.
        said: Message = {"role": "assistant", "content": None}
        if messages and messages[-1]["role"] == "assistant":
            said = messages.pop()
        calls = [*said.get("tool_calls", ()), read_call(item)]
        messages.append({**said, "content": said["content"] or None, "tool_calls": calls})
    if kind in _RESPONSES_RESULTS:
        messages.append(read_result(item))
    elif kind == "mcp_call":
        messages.append(read_result({**item, "result": item.get("error"), "is_error": bool(item.get("error"))}))
