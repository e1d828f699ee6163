"""One trial's conversation, and the agent's view of it."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

from casemill.evaluate.wire import wire_messages, wire_tools
from casemill.grading.trace import parse_object
from casemill.grading.world import ToolResult, World
from casemill.store.canonical import to_json


class Stopped(BaseException):
    """Ends a trial. It is no `Exception`, so that an agent's own retry loop does not swallow it."""


class CouldNotRun(Exception):
    """Something other than the agent's answers kept a trial from its end."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason.encode(errors="replace").decode())
        self.cause = cause


@dataclass
class Usage:
    """None until something reports its tokens."""

    input_tokens: int | None = None
    output_tokens: int | None = None

    def add(self, input_tokens: int, output_tokens: int) -> None:
        self.input_tokens = (self.input_tokens or 0) + input_tokens
        self.output_tokens = (self.output_tokens or 0) + output_tokens

    @property
    def total(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)


@dataclass
class Conversation:
    """What the harness keeps of a trial. `messages[start:]` came about during it."""

    case_id: str
    repeat: int
    world: World
    messages: list[dict[str, Any]]
    has_prompt: bool  # whether the first message is the agent's system prompt, and not part of the task
    now: str | None
    max_steps: int
    usage: Usage = field(default_factory=Usage)
    memory: dict[str, Any] = field(default_factory=dict)
    timings: list[float] = field(default_factory=list)  # seconds from the start to each new message
    unanswered: list[int] = field(default_factory=list)  # positions among the trial's own calls
    waited: float = 0  # on back-off, the mock tools and the simulated user
    exit_reason: str | None = None
    failure: CouldNotRun | None = None

    def __post_init__(self) -> None:
        self.start = len(self.messages)
        self._began = time.perf_counter()
        self._steps_in_turn = self._calls = 0
        self._one_call_at_a_time = threading.Lock()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    @property
    def ended(self) -> bool:
        return bool(self.exit_reason or self.failure)

    def hear(self, text: str) -> None:
        self._steps_in_turn = 0
        self._append({"role": "user", "content": text})

    def allow_step(self) -> None:
        if not self.ended and self._steps_in_turn >= self.max_steps:
            self.exit_reason = "max_steps"
        if self.ended:
            raise Stopped

    def step(self, message: dict[str, Any]) -> list[ToolResult]:
        """Record one answer of the agent, and answer its tool calls."""
        self.allow_step()
        self._steps_in_turn += 1
        self._append(message)
        return [self._answer(request) for request in message.get("tool_calls", ())]

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        with self._one_call_at_a_time:
            request = self.request(name, to_json(dict(arguments)))
            return self.step({"role": "assistant", "content": None, "tool_calls": [request]})[0]

    def request(self, name: str, arguments: str, position: int = 0) -> dict[str, Any]:
        function = {"name": name, "arguments": arguments}
        return {"id": f"call_{len(self.messages)}_{position}", "type": "function", "function": function}

    def _answer(self, request: dict[str, Any]) -> ToolResult:
        name, began = request["function"]["name"], self.elapsed
        try:
            result = self.world.call(name, parse_object(request["function"]["arguments"]))
        except Exception as error:
            self.failure = CouldNotRun("sandbox", f"the mock of {name} raised {type(error).__name__}: {error}")
            raise Stopped from None
        self.waited += self.elapsed - began
        if not result.answered:
            self.unanswered.append(self._calls)
        self._calls += 1
        message: dict[str, Any] = {"role": "tool", "tool_call_id": request["id"], "content": result.content}
        self._append(message | {"is_error": True} if result.is_error else message)
        return result

    def _append(self, message: dict[str, Any]) -> None:
        self.messages.append(message)
        self.timings.append(round(self.elapsed, 6))


class Turn:
    """What a Python agent is given for each turn of the user. It returns its reply as text."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self.case_id = conversation.case_id
        self.repeat = conversation.repeat
        self.now = conversation.now
        """The fixed clock, if the case has one."""
        self.memory = conversation.memory
        """The agent's own notes, kept from turn to turn of one trial."""
        self.system_prompt: str | None = conversation.messages[0]["content"] if conversation.has_prompt else None
        """The run's system prompt, or else the recorded one. It is not among `messages`."""

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The conversation so far, in OpenAI chat shape."""
        return wire_messages(self._conversation.messages[self._conversation.has_prompt :])

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The tools on offer, in OpenAI chat shape."""
        return orjson.loads(orjson.dumps(wire_tools(self._conversation.world.tools.values())))

    def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> ToolResult:
        """Call a mock tool. The result has `content` and `is_error`."""
        return self._conversation.call(name, arguments or {})

    def add_usage(self, input_tokens: int, output_tokens: int) -> None:
        self._conversation.usage.add(int(input_tokens), int(output_tokens))
