"""Where a recorded conversation is cut."""

from collections.abc import Mapping, Sequence
from typing import Any

from casemill.dataset.assemble.hold import Hold
from casemill.store.errors import suggest

Messages = Sequence[Mapping[str, Any]]


def user_steps(messages: Messages) -> list[int]:
    """The user's own messages. One that names an agent is a prompt to that agent, and counts only if all do."""
    steps = [step for step, message in enumerate(messages) if message["role"] == "user"]
    return [step for step in steps if "agent" not in messages[step]] or steps


def asked(messages: Messages) -> str:
    """What the user asked, or with no user message, the last message."""
    texts = [messages[step].get("content") or "" for step in user_steps(messages)]
    return "\n".join(texts or [message.get("content") or "" for message in messages[-1:]])


def seen_by(agent: str | None, messages: Messages) -> Messages:
    """The conversation without the steps of the other agents."""
    if agent is None:
        return messages
    agents = {message["agent"] for message in messages if "agent" in message}
    if agent not in agents:
        raise Hold("unknown_agent", f"the trace has no agent called {agent}. {suggest(agent, agents)}")
    return [message for message in messages if message.get("agent", agent) == agent]


def failed_turn(messages: Messages, stated: int | None, first_break: int | None) -> int:
    """The user turn, counted from 1, where it went wrong; 0 in a conversation with no user."""
    users = user_steps(messages)
    if stated is not None:
        if stated > len(users):
            raise Hold("no_such_turn", f"failed_turn is {stated}, and the conversation has {len(users)} user turn(s)")
        return stated
    answers = [step for step, message in enumerate(messages) if message["role"] == "assistant"]
    until = first_break if first_break is not None else max(answers, default=len(messages))
    return sum(step < until for step in users) or min(len(users), 1)


def bounds(messages: Messages, turn: int) -> tuple[int, int]:
    """The first step of the agent's answer to this turn, and the step after its last."""
    users = user_steps(messages)
    after = users[turn - 1] + 1 if turn else 0
    # A user who wrote twice in a row was answered once.
    start = next((step for step in range(after, len(messages)) if messages[step]["role"] == "assistant"), len(messages))
    return start, next((step for step in users if step > start), len(messages))
