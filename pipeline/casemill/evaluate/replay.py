"""A stored trial as people read it."""

from collections.abc import Iterator, Mapping
from typing import Any

from casemill.grading.trace import Trace


def step_lines(trial: Mapping[str, Any], first: int = 0) -> Iterator[tuple[int, str, str]]:
    """The step, who speaks and the text, for each message and call."""
    for step, message in enumerate(trial["messages"][first:], first):
        if message["role"] == "tool":
            yield step, "error" if message.get("is_error") else "result", message.get("content") or ""
            continue
        speaker, calls = message["role"].replace("assistant", "agent"), message.get("tool_calls") or ()
        if message.get("content") or not calls:
            yield step, speaker, message.get("content") or "(nothing)"
        for function in (call.get("function", call) for call in calls):
            yield step, "calls", f"{function.get('name')}({function.get('arguments') or ''})"


def trace_of(trial: Mapping[str, Any]) -> Trace:
    return Trace(trial["messages"], trial["start"], trial["state"], exit_reason=trial["exit_reason"])
