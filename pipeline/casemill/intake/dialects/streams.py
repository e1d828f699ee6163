"""A streamed answer, logged as its events, put together again."""

from typing import Any

from casemill.intake.parsing import Fields, object_in


def joined_stream(value: Any) -> Any:
    """The whole answer if `value` is a stream of OpenAI's or Anthropic's, and otherwise `value`."""
    events = value
    if type(value) is str and value.startswith(("data: {", "event: ")):
        events = [object_in(line.removeprefix("data:")) for line in value.split("\n") if line.startswith("data:")]
    if type(events) is not list or not events or any(type(event) is not dict for event in events):
        return value
    if any(event.get("object") == "chat.completion.chunk" for event in events):
        return _chat_message(events)
    if events[0].get("type") == "message_start":
        return _anthropic_message(events)
    if events[0].get("type") == "response.created":
        return [event["response"] for event in events if "response" in event][-1]
    return value


def _chat_message(chunks: list[Fields]) -> Fields:
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or () if not choice.get("index")]
    deltas = [choice.get("delta") or {} for choice in choices]
    calls: dict[Any, Fields] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls") or ()):
        function = piece.get("function") or {}
        call = calls.setdefault(
            piece.get("index"), {"id": piece.get("id"), "name": function.get("name"), "arguments": ""}
        )
        call["arguments"] += function.get("arguments") or ""
    text = "".join(delta.get("content") or "" for delta in deltas)
    return {"role": "assistant", "content": text, "tool_calls": list(calls.values())}


def _anthropic_message(events: list[Fields]) -> Fields:
    blocks: dict[Any, Fields] = {}
    for event in events:
        if event.get("type") == "content_block_start":
            blocks[event["index"]] = dict(event["content_block"])
        elif event.get("type") == "content_block_delta":
            block, delta = blocks[event["index"]], event["delta"]
            block["text"] = block.get("text", "") + delta.get("text", "")
            block["arguments"] = block.get("arguments", "") + delta.get("partial_json", "")
    return {"role": "assistant", "content": list(blocks.values())}
