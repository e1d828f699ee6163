"""A Dask cluster in the place of local workers. They run the same function."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import partial

from casemill.scrub.jobs import Failure, Job, run_jobs
from casemill.scrub.workers import Results
from casemill.store.errors import CasemillError
from casemill.store.version import VERSION

PATIENCE = 60
"""Seconds to wait for the scheduler, and for a worker when it has none."""
_ONE_AT_A_TIME = threading.Lock()


class Cluster:
    def __init__(self, address: str, settings: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CasemillError(
                "workers.scheduler in params.yaml needs Dask. Install it with `pip install 'casemill[cluster]'`."
            ) from None
        self._address, self._settings = address, settings
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise self._error(f"cannot be reached ({error})") from None
        self.count = max(len(self._client.nthreads()), 1)

    def start(self, jobs: Sequence[Job]) -> Results:
        from distributed import KilledWorker

        # Not `pure`, which would name the task by a hash of raw text.
        future = self._client.submit(partial(_run, VERSION, self._settings, jobs), pure=False)

        def results() -> list[bytes | Failure]:
            try:
                while True:
                    try:
                        return future.result(timeout=PATIENCE)
                    except TimeoutError:
                        if not self._client.nthreads():
                            raise self._error(f"has had no worker for {PATIENCE} seconds") from None
            except KilledWorker:
                raise self._error("lost several workers on the same records, most likely for lack of memory") from None
            except (OSError, CancelledError):
                raise self._error("went away") from None

        return results

    def close(self) -> None:
        self._client.close()

    def _error(self, what: str) -> CasemillError:
        return CasemillError(
            f"The Dask scheduler at {self._address} {what}. "
            "Mend the cluster, or remove workers.scheduler from params.yaml to scrub on this machine."
        )


def _run(version: str, settings: str, jobs: Sequence[Job]) -> list[bytes | Failure]:
    if version != VERSION:
        raise CasemillError(f"A Dask worker has casemill {VERSION}. Install {version} there, as on this machine.")
    # A worker's threads would share one reader.
    with _ONE_AT_A_TIME:
        return run_jobs(settings, jobs)
