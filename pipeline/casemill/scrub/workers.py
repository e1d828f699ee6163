"""Where jobs run: in this process while they are few, then on every core, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from multiprocessing.context import SpawnContext, SpawnProcess
from multiprocessing.queues import SimpleQueue
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from casemill.store.errors import CasemillError
from casemill_schemas.params.scrub import WorkerParams

if TYPE_CHECKING:
    from casemill.scrub.jobs import Failure, Job

Results = Callable[[], "list[bytes | Failure]"]
"""Waits for the results of some jobs."""

WORTH_A_POOL = 6_000_000
"""Bytes that this process scrubs in about the time that starting workers takes."""
_ATTEMPTS = 3
_PIPE_BYTES = 1 << 20  # the most that Linux grants by default


class Workers(Protocol):
    count: int

    def start(self, jobs: Sequence["Job"]) -> Results: ...

    def close(self) -> None: ...


@contextmanager
def open_workers(params: WorkerParams, settings: str) -> Iterator[Workers]:
    workers: Workers
    if params.scheduler:
        from casemill.scrub.cluster import Cluster

        workers = Cluster(params.scheduler, settings)
    else:
        workers = _Local(params.count or cores(), settings)
    with closing(workers):
        yield workers


class _Local:
    def __init__(self, count: int, settings: str) -> None:
        self.count = count
        self._settings = settings
        self._bytes = 0
        self._pool: ProcessPoolExecutor | None = None

    def start(self, jobs: Sequence["Job"], attempt: int = 1) -> Results:
        from casemill.scrub.jobs import run_jobs

        self._bytes += sum(len(job.item) for job in jobs)
        if self.count == 1 or self._bytes < WORTH_A_POOL:
            done = run_jobs(self._settings, jobs)
            return lambda: done
        pool = self._pool = self._pool or process_pool(self.count)
        future = None
        with suppress(BrokenProcessPool):
            future = pool.submit(run_jobs, self._settings, jobs)

        def results() -> "list[bytes | Failure]":
            with suppress(BrokenProcessPool):
                if future:
                    return future.result()
            if self._pool is pool:
                self.close()
            if attempt == _ATTEMPTS:
                raise CasemillError(
                    f"A scrubbing process died {_ATTEMPTS} times on the same records, most likely for lack of memory. "
                    "Lower workers.count in params.yaml."
                )
            return self.start(jobs, attempt + 1)()

        return results

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None


class _Worker(SpawnProcess):
    def start(self) -> None:
        """Hides the caller's script, which the new process would otherwise run again from the top."""
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script


class _Spawning(SpawnContext):
    """Not forking, because Polars has threads running by now."""

    Process = _Worker

    def SimpleQueue(self) -> "SimpleQueue[Any]":
        """The way back for results. A worker idles while its result does not fit in the pipe."""
        queue = super().SimpleQueue()
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(queue._reader, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # type: ignore[attr-defined]
        return queue


def process_pool(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, _Spawning(), _set_up)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _set_up() -> None:
    """Runs in each worker before any data library is imported."""
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
