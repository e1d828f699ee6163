"""Work that this process shares with helpers on the other cores, once it has gone on for a while."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from importlib import import_module
from itertools import chain, pairwise
from typing import TypeVar

from casemill.scrub.workers import process_pool

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_FOR_A_HELPER = 3


class Helpers:
    """This process never waits for a helper to start, and does the work of one that died."""

    def __init__(self, count: int) -> None:
        self._pool: ProcessPoolExecutor | None = process_pool(count) if count else None
        self._room = _QUEUED_FOR_A_HELPER * count
        self._started = [self._pool.submit(_prepare) for _ in range(count)] if self._pool else []

    def map(
        self, work: Callable[[Task], Iterable[Result]], tasks: Iterable[Task], is_shareable: Callable[[Task], bool]
    ) -> Iterator[Result]:
        """The results of all tasks, in their order."""
        pending: deque[tuple[Task, Future[list[Result]]]] = deque()
        for task, following in pairwise(chain(tasks, [None])):
            assert task is not None
            running = sum(not future.done() for _, future in pending)
            # With the last task given away, this process would only wait.
            if following and running < self._room and is_shareable(task) and (future := self._submit(work, task)):
                pending.append((task, future))
            elif pending:
                pending.append((task, future := Future()))
                future.set_result(_listed(work, task))
            else:
                yield from work(task)
            while pending and (not following or pending[0][1].done() or len(pending) > 4 * self._room):
                oldest, future = pending.popleft()
                yield from work(oldest) if isinstance(future.exception(), BrokenProcessPool) else future.result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, work: Callable[[Task], Iterable[Result]], task: Task) -> Future[list[Result]] | None:
        with suppress(BrokenProcessPool):
            if self._pool and all(future.done() for future in self._started):
                return self._pool.submit(_listed, work, task)
        return None


def _listed(work: Callable[[Task], Iterable[Result]], task: Task) -> list[Result]:
    return list(work(task))


def _prepare() -> None:
    import_module("casemill.intake.inbox")
    gc.set_threshold(100_000, 20, 100)
