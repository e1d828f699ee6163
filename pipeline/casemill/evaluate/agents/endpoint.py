"""A model with a system prompt, whose tool loop the harness runs."""

from collections.abc import Mapping
from typing import Any

from casemill.evaluate.chat import Chat, Message
from casemill.evaluate.turn import Conversation
from casemill.evaluate.wire import wire_messages, wire_tools
from casemill.store.canonical import to_json


async def play_turn(chat: Chat, parameters: Mapping[str, Any], conversation: Conversation) -> None:
    tools = wire_tools(conversation.world.tools.values())
    # An endpoint refuses settings for tools where there are none.
    request = (
        {**parameters, "tools": tools}
        if tools
        else {key: value for key, value in parameters.items() if key not in ("tool_choice", "parallel_tool_calls")}
    )
    answers: list[Message] = conversation.memory.setdefault("answers", [])
    while True:
        conversation.allow_step()
        answer = await chat.ask(_with_reasoning(_with_clock(conversation), answers), conversation.usage, **request)
        answers.append(answer.message)
        conversation.waited += answer.waited
        message: dict[str, Any] = {"role": "assistant", "content": answer.message.text}
        if answer.message.tool_calls:
            message["tool_calls"] = [
                conversation.request(call.function.name, _as_text(call.function.arguments), position)
                for position, call in enumerate(answer.message.tool_calls)
            ]
        if not conversation.step(message):
            if answer.finish_reason == "length":
                conversation.exit_reason = "length"
            return


def _as_text(arguments: str | dict[str, Any] | None) -> str:
    return arguments if isinstance(arguments, str) else to_json(arguments or {})


def _with_reasoning(messages: list[dict[str, Any]], answers: list[Message]) -> list[dict[str, Any]]:
    """Reasoning models refuse a tool result unless their own notes on the call come back with it."""
    spoken = [message for message in messages if message["role"] == "assistant"]
    for message, answer in zip(reversed(spoken), reversed(answers), strict=False):
        if answer.tool_calls:
            message |= answer.model_dump(include={"reasoning_content", "reasoning_details"}, exclude_none=True)
            for request, call in zip(message["tool_calls"], answer.tool_calls, strict=True):
                request |= call.model_dump(include={"extra_content"}, exclude_none=True)
    return messages


def _with_clock(conversation: Conversation) -> list[dict[str, Any]]:
    messages = wire_messages(conversation.messages)
    if conversation.now is None:
        return messages
    clock = f"The current time is {conversation.now}."
    if messages[0]["role"] in ("system", "developer"):
        return [messages[0] | {"content": f"{messages[0]['content']}\n\n{clock}"}, *messages[1:]]
    return [{"role": "system", "content": clock}, *messages]
