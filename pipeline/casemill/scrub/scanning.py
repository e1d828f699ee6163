"""`locate` over a stream of texts: in this process while they are few, then on several."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import islice

from casemill.scrub.detect.detector import batches
from casemill.scrub.detect.spans import Span
from casemill.scrub.locate import locate
from casemill.scrub.workers import process_pool
from casemill_schemas.params import Params
from casemill_schemas.params.scrub import ScrubParams

CHARACTERS_PER_JOB = 400_000
JOBS_BEFORE_A_POOL = 5
"""These take about as long as starting workers does."""


class LooseParams(Params):
    """Settings outside a workspace, which need name no version."""

    casemill_version: str = ""


def scan_texts(texts: Iterable[str], params: ScrubParams, workers: int) -> Iterator[list[Span]]:
    jobs = batches(texts, CHARACTERS_PER_JOB)
    for job in islice(jobs, JOBS_BEFORE_A_POOL if workers > 1 else None):
        yield from locate(job, params)
    if not (job := next(jobs, [])):
        return
    pool = process_pool(workers)
    try:
        running: deque[Future[list[list[Span]]]] = deque([pool.submit(locate, job, params)])
        for job in jobs:
            running.append(pool.submit(locate, job, params))
            if len(running) > 2 * workers:
                yield from running.popleft().result()
        for future in running:
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)
