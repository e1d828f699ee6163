"""Work that this process shares with helpers on the other cores."""

import marshal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from importlib import import_module
from itertools import chain, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from casemill.scrub.workers import process_pool
from casemill.store.garbage import collect_seldom

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_FOR_A_HELPER = 3


class Work(NamedTuple, Generic[Task, Result]):
    run: Callable[[Task], Iterable[Result]]
    is_shareable: Callable[[Task], bool]
    restore: Callable[[Any], Result]  # marshal is twice as quick as pickle, but a named tuple arrives as a plain one


class Helpers:
    """This process never waits for a helper to start, and repeats a task that one failed or died on."""

    def __init__(self, count: int) -> None:
        self._pool = process_pool(count) if count else None
        self._room = _QUEUED_FOR_A_HELPER * count
        self._starting = [self._pool.submit(_prepare) for _ in range(count)] if self._pool else []

    def map(self, work: Work[Task, Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """The results of all tasks, in their order."""
        pending: deque[tuple[Task, Future[bytes] | list[Result]]] = deque()
        for task, following in pairwise(chain(tasks, [None])):
            assert task is not None
            is_last = following is None
            has_room = sum(not _is_done(outcome) for _, outcome in pending) < self._room
            # With the last task given away, this process would only wait.
            if has_room and not is_last and work.is_shareable(task) and (future := self._submit(work.run, task)):
                pending.append((task, future))
            elif pending:
                pending.append((task, list(work.run(task))))
            else:
                yield from work.run(task)
            while pending and (is_last or _is_done(pending[0][1]) or len(pending) > 3 * self._room):
                yield from _results(work, *pending.popleft())

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, run: Callable[[Task], Iterable[Any]], task: Task) -> Future[bytes] | None:
        with suppress(BrokenProcessPool):
            if self._pool and all(future.done() for future in self._starting):
                return self._pool.submit(_encoded, run, task)
        return None


def _is_done(outcome: Future[bytes] | list[Any]) -> bool:
    return isinstance(outcome, list) or outcome.done()


def _results(work: Work[Task, Result], task: Task, outcome: Future[bytes] | list[Result]) -> Iterable[Result]:
    if isinstance(outcome, list):
        return outcome
    return work.run(task) if outcome.exception() else map(work.restore, marshal.loads(outcome.result()))


def _encoded(run: Callable[[Task], Iterable[Any]], task: Task) -> bytes:
    return marshal.dumps([tuple(each) if isinstance(each, tuple) else each for each in run(task)])


def _prepare() -> None:
    collect_seldom()
    import_module("casemill.intake.inbox")
