"""Recorded conversations in the form that a strict chat endpoint accepts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from casemill.grading.trace import Trace
from casemill.store.canonical import to_json
from casemill_schemas.case import Tool

_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


def wire_tools(tools: Iterable[Tool]) -> list[dict[str, Any]]:
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": {"type": "object", "properties": {}} | tool.parameters,
            },
        }
        for tool in tools
    ]


def wire_messages(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each call is followed by its result and has an id of its own, and casemill's own keys are gone."""
    calls = Trace(messages).calls
    paired = {call.result_step for call in calls}
    wire: list[dict[str, Any]] = []
    for step, message in enumerate(messages):
        content = message.get("content") or ""
        if message["role"] == "tool":
            if step not in paired:
                wire.append({"role": "user", "content": f"Tool result: {content}"})
            continue
        wire.append(sent := {"role": message["role"], "content": content})
        if _NAME.fullmatch(str(message.get("name") or "")):
            sent["name"] = str(message["name"])
        if not message.get("tool_calls"):
            continue
        # Nine letters and digits, which is all that Mistral's models take.
        made = {f"call{number:05}": call for number, call in enumerate(calls) if call.step == step}
        sent["content"] = content or None
        # Servers that fill a chat template parse the arguments, so broken ones are left out. The result tells of them.
        sent["tool_calls"] = [
            {"id": key, "type": "function", "function": {"name": call.name, "arguments": to_json(call.arguments or {})}}
            for key, call in made.items()
        ]
        wire += (
            {"role": "tool", "tool_call_id": key, "content": "(no result)" if call.result is None else call.result}
            for key, call in made.items()
        )
    return wire
