"""A conversation as people read it: by user turn, with each call beside its result."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from casemill.grading.trace import Call, Trace
from casemill.store.canonical import to_json


class Said(NamedTuple):
    step: int
    role: str
    agent: str | None
    text: str


class Called(NamedTuple):
    step: int
    number: int  # among all the calls, from 1
    agent: str | None
    call: Call
    arguments: str  # as the agent wrote them, which may not be JSON


class Turn(NamedTuple):
    number: int  # what `failed_turn` counts; 0 for what comes before the user
    entries: list[Said | Called]


def turns_of(messages: Sequence[Mapping[str, Any]]) -> list[Turn]:
    calls = Trace(messages).calls
    results = {call.result_step for call in calls}
    numbered = enumerate(calls, 1)
    turns = [Turn(0, [])]
    for step, message in enumerate(messages):
        role, agent, requests = message["role"], message.get("agent"), message.get("tool_calls") or ()
        if role == "user":
            turns.append(Turn(len(turns), []))
        if step not in results and (message.get("content") or not requests):
            turns[-1].entries.append(Said(step, role, agent, message.get("content") or ""))
        for request in requests:
            number, call = next(numbered)
            written = request.get("function", request).get("arguments") or "{}"
            turns[-1].entries.append(
                Called(step, number, agent, call, written if isinstance(written, str) else to_json(written))
            )
    return [turn for turn in turns if turn.entries]


def as_lines(messages: Sequence[Mapping[str, Any]], longest: int | None) -> Iterator[tuple[str, str]]:
    """A label and a text for each entry. System prompts and tool results are cut at `longest` characters."""
    for turn in turns_of(messages):
        for entry in turn.entries:
            agent = f" {entry.agent}" if entry.agent else ""
            if isinstance(entry, Called):
                yield f"call{agent}", f"{entry.call.name}({entry.arguments})"
                if entry.call.result is not None:
                    yield "error" if entry.call.failed else "result", _cut(entry.call.result, longest)
            elif entry.role in ("user", "assistant"):
                yield f"[{turn.number}] user" if entry.role == "user" else f"assistant{agent}", entry.text
            else:
                yield entry.role, _cut(entry.text, longest)


def as_text(messages: Sequence[Mapping[str, Any]], longest: int | None) -> str:
    return "\n".join(f"{label}: {text}" for label, text in as_lines(messages, longest))


def _cut(text: str, longest: int | None) -> str:
    if longest is None or len(text) <= longest:
        return text
    return f"{' '.join(text[:longest].split())}… ({len(text) - longest:,} more characters)"
