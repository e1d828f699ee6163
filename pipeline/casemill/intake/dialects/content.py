"""What a message holds: text, tool calls and tool results."""

from typing import Any

from casemill.intake.parsing import Fields, pick, to_text, unpack
from casemill_schemas.records import Message, ToolCall

_TEXT = {"text", "input_text", "output_text", "refusal"}
_CALL = {"tool_use", "mcp_tool_use", "tool_call", "tool-call", "function_call", "function", "custom_tool_call"}
_RESULT = {"tool_result", "mcp_tool_result", "tool_call_response", "tool-result"}
# Reasoning is not said to the user, and a provider's hosted tools are none that an agent under test could call.
_DROPPED = {"thinking", "redacted_thinking", "reasoning", "reasoning_content", "server_tool_use", "step-start"}
_MEDIA = {
    **dict.fromkeys(("image", "image_url", "input_image"), "[image]"),
    **dict.fromkeys(("audio", "input_audio", "output_audio"), "[audio]"),
    **dict.fromkeys(("file", "input_file", "document", "blob", "uri", "video", "media"), "[file]"),
}
# Gemini and Bedrock name a part by its key.
_KIND_BY_KEY = {
    **dict.fromkeys(("function_call", "functionCall", "toolUse", "tool_call"), "tool_call"),
    **dict.fromkeys(("function_response", "functionResponse", "toolResult"), "tool_result"),
    **dict.fromkeys(("inline_data", "inlineData", "file_data", "fileData"), "file"),
    "reasoningContent": "reasoning",
}
_BEDROCK_PARTS = ("text", "toolUse", "toolResult", "reasoningContent", "image")
_PRINTED_PARTS = ("input_text", "output_text", "image_url", "thinking", "tool_use", "tool_result", *_BEDROCK_PARTS)
_OPENS_PARTS = tuple(f'[{{"{key}"' for key in ("type", *_BEDROCK_PARTS))


def read_call(raw: Any) -> ToolCall:
    """Its id is empty where the export has none."""
    raw = raw.get("tool_call", raw) if type(raw) is dict else unpack(raw)
    function = raw.get("function") or raw.get("custom") or raw
    call_id = raw.get("call_id") or raw.get("id") or pick(raw, "toolCallId", "toolUseId", "tool_call_id") or ""
    name = function.get("name") or pick(raw, "name", "toolName", "tool_name") or "unknown"
    arguments = function.get("arguments") or pick(function, "args", "input", "parameters", "tool_kwargs") or "{}"
    return {
        "id": _id_text(call_id),
        "type": "function",
        "function": {"name": str(name), "arguments": to_text(arguments)},
    }


def read_result(raw: Fields) -> Message:
    content = pick(raw, "content", "output", "response", "result")
    result: Message = {"role": "tool", "content": result_text(content)}
    if call_id := pick(raw, "tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id"):
        result["tool_call_id"] = _id_text(call_id)
    if name := pick(raw, "name", "toolName", "tool_name"):
        result["name"] = to_text(name)
    if raw.get("is_error") is True or raw.get("status") == "error" or reports_error(raw) or reports_error(content):
        result["is_error"] = True
    return result


def _id_text(value: Any) -> str:
    """Microsoft's agent framework gives the run's id and the call's as a list."""
    return to_text(value[-1] if type(value) is list else value)


def reports_error(value: Any) -> bool:
    return type(value) is dict and (value.get("isError") is True or value.get("type") in ("error-text", "error-json"))


def result_text(value: Any) -> str:
    """A tool's answer, out of the wrappers of MCP and the SDKs. Data stays data, as JSON."""
    if type(value) is str:
        return value
    if type(value) is dict:
        if value.keys() == {"type", "value"} and value["type"] in ("text", "json", "error-text", "error-json"):
            return result_text(value["value"])
        if value.keys() <= {"content", "isError", "is_error", "structuredContent"} and _is_blocks(value.get("content")):
            value = value["content"]
    if _is_blocks(value):
        return "\n".join(_text_of(*_classified(block)) for block in value)
    return "" if value is None else to_text(value)


def _is_blocks(value: Any) -> bool:
    return bool(value) and type(value) is list and all(map(_is_block, value))


def _is_block(item: Any) -> bool:
    if type(item) is not dict:
        return False
    kind = str(item.get("type"))
    is_text = (kind in _TEXT and item.keys() & {"text", "content"}) or item.keys() in ({"text"}, {"json"})
    return bool(is_text or (kind in _MEDIA and item.keys() & {"source", "data", "image_url", "file_data"}))


def holds_calls(content: Any) -> bool:
    """Whether this is a list of OpenAI tool calls that an instrumentation printed in place of the text."""
    if type(content) is not str or not content.startswith('[{"') or '"function"' not in content:
        return False
    calls = unpack(content)
    return type(calls) is list and all(
        type(call) is dict and "arguments" in str(call.get("function")) for call in calls
    )


def printed_parts(content: str) -> list[Any]:
    """The parts that an instrumentation printed as JSON in place of the text; none for any other text."""
    if not content.startswith(_OPENS_PARTS) or type(parts := unpack(content)) is not list:
        return []
    if not all(type(part) is dict for part in parts):
        return []
    kinds = [part.get("type") or " ".join(part) for part in parts]
    # Several objects with a text and no type may as well be a structured answer.
    is_answer = len(parts) > 1 and all(part.keys() == {"text"} for part in parts)
    return parts if not is_answer and all(kind in _PRINTED_PARTS for kind in kinds) else []


def read_parts(role: Any, parts: list[Any]) -> list[Message]:
    """Results become messages of their own, in their place between the text and the calls."""
    messages: list[Message] = []
    for raw in parts:
        kind, part = _classified(raw)
        if kind in _RESULT:
            messages.append(read_result(part))
        elif kind in _CALL:
            _open(messages, "assistant").setdefault("tool_calls", []).append(read_call(part))
        elif kind not in _DROPPED and not kind.endswith("_tool_result") and (text := _text_of(kind, part)):
            message = _open(messages, role)
            message["content"] = f"{message['content']}\n{text}" if message["content"] else text
    return messages


def _open(messages: list[Message], role: Any) -> Message:
    if not messages or messages[-1]["role"] != role:
        messages.append({"role": role, "content": None})
    return messages[-1]


def _classified(part: Any) -> tuple[str, Any]:
    if type(part) is not dict:
        return "text", {"text": part}
    part = part.get("message_content", part)
    if kind := part.get("type") or part.get("block_type"):
        return str(kind), part
    for key in sorted(part.keys() & _KIND_BY_KEY.keys()):
        if part[key]:
            return _KIND_BY_KEY[key], part[key]
    return ("reasoning" if part.get("thought") else "text" if "text" in part or "json" in part else "data"), part


def _text_of(kind: str, part: Any) -> str:
    if kind in _TEXT:
        text = pick(part, "text", "content", "refusal", "json")
        return "" if text is None else to_text(text.get("value", text) if type(text) is dict else text)
    return _MEDIA.get(kind) or (to_text(part) if any(part.values()) else "")
