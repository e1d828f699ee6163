"""An agent that is a Python callable."""

import asyncio
import inspect
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from casemill.evaluate.turn import Conversation, CouldNotRun, Turn


async def play_turn(agent: Callable[[Turn], Any], conversation: Conversation) -> None:
    turn = Turn(conversation)
    try:
        reply = agent(turn) if inspect.iscoroutinefunction(agent) else await _in_thread(agent, turn)
        if inspect.isawaitable(reply):
            reply = await reply
    except (Exception, SystemExit, BaseExceptionGroup) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise CouldNotRun("crash", f"the agent raised {type(error).__name__} ({where}): {error}") from None
    if not isinstance(reply, str | None):
        raise CouldNotRun("crash", f"the agent returned a {type(reply).__name__}; it must return its reply as text")
    conversation.step({"role": "assistant", "content": (reply or "").encode(errors="replace").decode()})


def _in_thread(agent: Callable[[Turn], Any], turn: Turn) -> "asyncio.Future[Any]":
    """In a daemon thread: an executor would wait at exit for an agent that hangs."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(agent(turn))
        except StopIteration as error:
            # A future cannot carry this one, and the trial would hang.
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(future)
