"""The model calls of a conversation, added to its transcript one by one."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from casemill.intake.dialects.messages import read_messages
from casemill.intake.dialects.requests import Request
from casemill.intake.traces.span import Span
from casemill.intake.traces.transcript import Overlap, Transcript, Turn, is_same_text, to_turn
from casemill_schemas.records import Message


class ModelCall(Struct, gc=False):
    span: Span
    request: Request
    reply: list[Message]
    history: list[Message] | None = None  # the request's messages, where they were read already
    repeats: Sequence[float] = ()  # the times of the earlier calls that it stands for


class Thread(Struct, gc=False):
    """An agent's last call."""

    items: list[Any]
    reply_at: int
    reply: list[Message]
    failed: bool


class Narrator:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self.retried = False
        self._threads: dict[str, Thread] = {}
        self._prompts: dict[str, str] = {}
        self._trace_start = 0
        self._active: dict[str, None] = {}  # the agents of this trace, the latest last

    def begin_trace(self) -> int:
        self._trace_start, self._active = len(self.transcript.turns), {}
        return self._trace_start

    def add(self, call: ModelCall) -> None:
        agent, overlap = self._continuation(call) or self._alignment(call)
        thread = self._threads.get(agent)
        new = self._without_repeats(overlap, agent)
        if thread and not new and call.request.items == thread.items and thread.items and agent in self._active:
            # Two instrumentations logged one call, or the application asked again.
            if call.reply == thread.reply and call.reply:
                return
            # A stream may be logged as one span for the request and another for the answer.
            self.retried |= thread.failed or bool(thread.reply)
        turns = self.transcript.turns
        reply_at = len(turns) + len(new)
        new += self._reply_turns(call.reply)
        time, earlier = call.span.start or 0, list(call.repeats)
        for place in reversed(range(len(new))):
            if earlier and new[place].role == "assistant" and len(turns) + place < reply_at:
                time = earlier.pop()
            new[place].agent, new[place].time = agent, time
        for turn in new:
            self.transcript.add(turn)
        self._threads[agent] = Thread(call.request.items, reply_at, call.reply, bool(call.span.error))
        self._active.pop(agent, None)
        self._active[agent] = None

    def _reply_turns(self, reply: list[Message]) -> list[Turn]:
        if len(reply) == 1 and reply[0]["role"] == "assistant":
            return [to_turn(reply[0])]
        return Transcript().overlap(reply).new

    def _continuation(self, call: ModelCall) -> tuple[str, Overlap] | None:
        """The usual case: the history is an agent's last one with more at its end, and only that needs reading."""
        items = call.request.items
        for agent in [call.span.agent] if call.span.agent else reversed(self._threads):
            thread = self._threads.get(agent)
            if (
                thread
                and thread.reply
                and 0 < (known := len(thread.items)) < len(items)
                and items[:known] == thread.items
            ):
                overlap = self.transcript.overlap(read_messages(items[known:]), thread.reply_at)
                if overlap.anchor is not None:
                    return agent, overlap
        return None

    def _alignment(self, call: ModelCall) -> tuple[str, Overlap]:
        history = call.history or read_messages(call.request.items)
        opening = next((place for place, message in enumerate(history) if message["role"] != "system"), len(history))
        prompts = [call.request.system_text(), *(message["content"] for message in history[:opening])]
        prompt = "\n".join(dict.fromkeys(filter(None, prompts)))
        overlap = self.transcript.overlap(history[opening:])
        if call.span.follows and self.transcript.turns:
            overlap.anchor = len(self.transcript.turns) - 1
        if overlap.anchor is None:
            overlap = self._past_rewritten_answers(overlap)
        agent = call.span.agent or self._unnamed_agent(call.span, prompt, overlap)
        if prompt and not self._prompts.get(agent):
            overlap.new.insert(0, Turn("system", prompt))
            self._prompts[agent] = prompt
        return agent, overlap

    def _past_rewritten_answers(self, overlap: Overlap) -> Overlap:
        """An application may edit an answer before it goes into the history. The question before it is still known."""
        turns, new = self.transcript.turns, overlap.new
        asked = {turn.content: place for place, turn in enumerate(turns[: self._trace_start]) if turn.role == "user"}
        for place in range(len(new) - 2, -1, -1):
            if new[place].role == "user" and new[place].content in asked and new[place + 1].role == "assistant":
                return Overlap(self._trace_start - 1, new[place + 2 :])
        return overlap

    def _unnamed_agent(self, span: Span, prompt: str, overlap: Overlap) -> str:
        """Without a name in the export, another system prompt on another history is another agent."""
        same_prompt = [agent for agent, known in self._prompts.items() if known == prompt]
        if same_prompt:
            return same_prompt[0]
        if overlap.anchor is not None and (agent := self.transcript.turns[overlap.anchor].agent):
            return agent
        if self._active and not prompt and not (overlap.new and self._prompts):
            return next(reversed(self._active))
        name = span.name or "agent"
        names = (name, *(f"{name} {number}" for number in range(2, len(self._active) + 2)))
        return next(each for each in names if each not in self._active)

    def _without_repeats(self, overlap: Overlap, agent: str) -> list[Turn]:
        """A question that a retry or a second agent was given again counts once."""
        if all(turn.role == "assistant" for turn in overlap.new):
            return overlap.new
        start = self._trace_start if overlap.anchor is None else overlap.anchor + 1
        said = [turn for turn in self.transcript.turns[start:] if turn.role in ("user", "system")]
        new = []
        for turn in overlap.new:
            same = [old for old in said if old.role == turn.role and is_same_text(old.content, turn.content)]
            if not same or (turn.role == "system" and same[0].agent != agent):
                new.append(turn)
                continue
            said.remove(same[0])
            if same[0].agent != agent:
                same[0].agent = None
        return new
