"""An agent that is a Python callable."""

import inspect
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from casemill.evaluate.agents.threads import DaemonThreads
from casemill.evaluate.turn import Conversation, CouldNotRun, Turn


async def play_turn(agent: Callable[[Turn], Any], threads: DaemonThreads, conversation: Conversation) -> None:
    turn = Turn(conversation)
    try:
        reply = agent(turn) if inspect.iscoroutinefunction(agent) else await threads.run(lambda: agent(turn))
        if inspect.isawaitable(reply):
            reply = await reply
    except (Exception, SystemExit, BaseExceptionGroup) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise CouldNotRun("crash", f"the agent raised {type(error).__name__} ({where}): {error}") from None
    if not isinstance(reply, str | None):
        raise CouldNotRun("crash", f"the agent returned a {type(reply).__name__}; it must return its reply as text")
    conversation.step({"role": "assistant", "content": (reply or "").encode(errors="replace").decode()})
