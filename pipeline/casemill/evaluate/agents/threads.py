"""Threads for an agent that is a plain function."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any


class DaemonThreads:
    """A pool that grows past a call which hangs. The standard executor would wait for that call at exit."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._started = self._idle = 0

    async def run(self, job: Callable[[], Any]) -> Any:
        if self._idle:
            self._idle -= 1
        else:
            self._started += 1
            Thread(target=self._work, daemon=True).start()
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._jobs.put((job, future))
        try:
            return await asyncio.wrap_future(future)
        finally:
            self._idle += future.done()

    def close(self) -> None:
        for _ in range(self._started):
            self._jobs.put(None)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            try:
                future.set_result(job())
            except StopIteration as error:
                # A future cannot carry this one, and the trial would hang.
                future.set_exception(RuntimeError(repr(error)))
            except BaseException as error:
                future.set_exception(error)
