"""The conversation so far. Each model call repeats it, and adds only what is new."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from casemill.intake.dialects.pairing import answered_by, quoted_ids
from casemill.intake.parsing import unpack
from casemill_schemas.records import Message, ToolCall


class Slot(Struct, eq=False, gc=False):
    """A tool call, and what is known of its outcome."""

    call: ToolCall
    result: Message | None = None


class Turn(Struct, eq=False, gc=False):
    role: Any
    content: str | None
    slots: list[Slot] = []
    agent: str | None = None
    time: float = 0
    result: Message | None = None  # of a call that the export does not hold


class Overlap(Struct, gc=False):
    """How a call's history relates to the transcript."""

    anchor: int | None  # the last answer in the transcript that the history repeats
    new: list[Turn]  # what follows it in the history


class Transcript:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.waiting: list[Slot] = []

    def overlap(self, history: list[Message], start: int = 0) -> Overlap:
        """Aligns a history with the turns from `start` on, and takes the results that it holds."""
        anchor, new = None, []
        waiting: list[Slot] = []
        quoted = quoted_ids(history)
        for message in history:
            if message["role"] == "tool":
                take = self._take_result
                if not (take(message, waiting) or take(message, self.waiting) or take(message, waiting, quoted)):
                    new.append(Turn("tool", None, result=message))
                continue
            turn = to_turn(message)
            if turn.role == "assistant" and (place := self._find(turn, start)) is not None:
                anchor, new = place, []
                # Parallel calls may be repeated one by one, so the same turn may be met again.
                start = place if turn.slots else place + 1
                known = [self._slot_for(slot.call, place, waiting) for slot in turn.slots]
                turn.content, turn.slots = None, [slot for slot, old in zip(turn.slots, known, strict=True) if not old]
            waiting += turn.slots
            # Responses instrumentations log parallel calls as a message each. None of them has its result yet.
            if turn.slots and not turn.content and new and new[-1].slots and not _has_results(new[-1]):
                new[-1].slots += turn.slots
            elif turn.content or turn.slots:
                new.append(turn)
        return Overlap(anchor, new)

    def add(self, turn: Turn) -> None:
        self.turns.append(turn)
        if turn.slots:
            self.waiting += [slot for slot in turn.slots if slot.result is None]

    def messages(self, with_agents: bool) -> Iterator[Message]:
        """Each call is followed by its result."""
        for turn in self.turns:
            said: Message = turn.result or {"role": turn.role, "content": turn.content}
            own = [said]
            if turn.slots:
                said["tool_calls"] = [slot.call for slot in turn.slots]
                own += [_addressed(slot.result, slot.call) for slot in turn.slots if slot.result]
            for message in own:
                if with_agents and turn.agent:
                    message["agent"] = turn.agent
                yield message

    def _find(self, turn: Turn, start: int) -> int | None:
        for place in range(start, len(self.turns)):
            known = self.turns[place]
            if turn.slots:
                if any(_is_same_call(old, new.call) for old in known.slots for new in turn.slots):
                    return place
            elif known.role == "assistant" and is_same_text(known.content, turn.content):
                return place
        return None

    def _slot_for(self, call: ToolCall, place: int, waiting: list[Slot]) -> Slot | None:
        # An answer that was logged in pieces continues in the turns after it.
        for turn in self.turns[place:]:
            for slot in turn.slots:
                if slot not in waiting and _is_same_call(slot, call):
                    waiting.append(slot)
                    return slot
        return None

    def _take_result(self, result: Message, waiting: list[Slot], quoted: set[str | None] | None = None) -> bool:
        if (place := answered_by(result, [slot.call for slot in waiting], quoted)) is None:
            return False
        slot = waiting.pop(place)
        slot.result = slot.result or result
        if slot in self.waiting:
            self.waiting.remove(slot)
        return True


def to_turn(message: Message) -> Turn:
    return Turn(
        message["role"], message["content"], list(map(Slot, message["tool_calls"])) if "tool_calls" in message else []
    )


def _has_results(turn: Turn) -> bool:
    return any(slot.result for slot in turn.slots)


def is_same_text(first: str | None, second: str | None) -> bool:
    return bool(first and second) and (first == second or str(first).split() == str(second).split())


def _is_same_call(slot: Slot, call: ToolCall) -> bool:
    known = slot.call
    if known["function"]["name"] != call["function"]["name"] or (
        known["id"] and call["id"] and known["id"] != call["id"]
    ):
        return False
    first, second = known["function"]["arguments"], call["function"]["arguments"]
    # Ids are used again for other calls, but not before the first has been answered.
    return first == second or unpack(first) == unpack(second) or bool(known["id"] and call["id"] and not slot.result)


def _addressed(result: Message, call: ToolCall) -> Message:
    result["tool_call_id"], result["name"] = call["id"], call["function"]["name"]
    return result
