"""What an agent did, in the shape that criteria read."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import orjson

_ERROR_TEXT = re.compile(r"\s*(?:\w*(?:error|exception)\s*[:：]|traceback \(|错误\s*[:：]|失败\s*[:：])", re.IGNORECASE)
_ERROR_KEY = re.compile(r'"(?:errors?|status|success|ok|is_?[eE]rror)"')


def looks_like_error(content: str | None) -> bool:
    """Whether a tool result reports a failure. Most formats have no flag for that."""
    if not content:
        return False
    if not content.lstrip().startswith("{"):
        return bool(_ERROR_TEXT.match(content))
    result = parse_object(content) if _ERROR_KEY.search(content) else None
    return result is not None and bool(
        any(result.get(key) for key in ("error", "errors", "is_error", "isError"))
        or result.get("status") == "error"
        or any(result.get(key) is False for key in ("success", "ok"))
    )


def parse_object(text: str) -> dict[str, Any] | None:
    """The JSON object that `text` spells, if it spells one. No text means no arguments."""
    try:
        value = orjson.loads(text or "{}")
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


@dataclass(slots=True)
class Call:
    step: int
    name: str
    arguments: dict[str, Any] | None  # None when they are not a JSON object
    result: str | None = None
    result_step: int | None = None
    failed: bool = False


class Reply(NamedTuple):
    step: int
    text: str


@dataclass(frozen=True)
class Trace:
    """A whole conversation. A step is an index into `messages`, and the agent's own work begins at `start`."""

    messages: Sequence[Mapping[str, Any]]
    start: int = 0
    state: Mapping[str, Any] | None = None
    tokens: int | None = None
    exit_reason: str | None = None

    @cached_property
    def calls(self) -> list[Call]:
        """Every tool call, those of the context included."""
        calls = []
        # Ids repeat in real traces, so a result answers the earliest open call with its id.
        open_calls: defaultdict[str | None, deque[Call]] = defaultdict(deque)
        for step, message in enumerate(self.messages):
            for request in message.get("tool_calls") or ():
                function = request.get("function", request)
                arguments = function.get("arguments") or {}
                call = Call(
                    step,
                    function.get("name", ""),
                    arguments if isinstance(arguments, dict) else parse_object(arguments),
                )
                calls.append(call)
                open_calls[request.get("id")].append(call)
            if message["role"] == "tool" and (waiting := open_calls[message.get("tool_call_id")]):
                call = waiting.popleft()
                call.result, call.result_step = message.get("content") or "", step
                call.failed = bool(message.get("is_error")) or looks_like_error(call.result)
        return calls

    @property
    def own_calls(self) -> list[Call]:
        return [call for call in self.calls if call.step >= self.start]

    @cached_property
    def all_replies(self) -> list[Reply]:
        return [
            Reply(step, message["content"])
            for step, message in enumerate(self.messages)
            if message["role"] == "assistant" and message.get("content")
        ]

    @property
    def replies(self) -> list[Reply]:
        """What the agent itself said, untrimmed."""
        return [reply for reply in self.all_replies if reply.step >= self.start]

    @property
    def own_steps(self) -> list[int]:
        """One for each answer of the model."""
        return [step for step in range(self.start, len(self.messages)) if self.messages[step]["role"] == "assistant"]

    @property
    def last_step(self) -> int:
        return len(self.messages) - 1
