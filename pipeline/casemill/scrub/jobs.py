"""What a worker does, here or on a cluster: jobs in as JSON, rows out as JSON."""

import gc
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from casemill.scrub.bundles import BundleWork
from casemill.scrub.copies import Archived, text_links
from casemill.scrub.ids import Namer, as_text, names_in
from casemill.scrub.locate import detecting_reader
from casemill.scrub.numbering import Numbering
from casemill.scrub.reading import Reader
from casemill.scrub.records import Record
from casemill.scrub.rewriting import Rewrite, settle
from casemill.store.batches import Row, record_of, to_row
from casemill.store.errors import CasemillError
from casemill_schemas.params.scrub import ScrubParams


class Job(NamedTuple):
    item: bytes
    """JSON: a reject, or an incident and its annotations as a pair."""
    archive: Sequence[Row]
    """What is archived under the same id, or for a reject at the same place."""

    def __repr__(self) -> str:
        """Dask logs the arguments of a task that fails."""
        return f"Job({len(self.item)} bytes)"


class Failure(NamedTuple):
    error: str
    """The exception's type alone, since its message may quote the record."""


def run_jobs(settings: str, jobs: Sequence[Job]) -> list[bytes | Failure]:
    """An error in the detector stops the record that caused it and no other."""
    params, reader = ScrubParams.model_validate_json(settings), detecting_reader(settings)
    # Readings are millions of small tuples without cycles, which the collector would search again and again.
    gc.disable()
    try:
        return [orjson.dumps(list(map(tuple, rows))) for rows in _scrub(jobs, params, reader)]
    except (CasemillError, MemoryError, OSError, ImportError):
        raise  # No record is to blame.
    except Exception as error:
        if len(jobs) == 1:
            return [Failure(type(error).__name__)]
    finally:
        gc.enable()
    half = len(jobs) // 2
    return run_jobs(settings, jobs[:half]) + run_jobs(settings, jobs[half:])


def _scrub(jobs: Sequence[Job], params: ScrubParams, reader: Reader) -> list[list[Row]]:
    works = [_work(orjson.loads(job.item), list(map(_parsed, job.archive)), params) for job in jobs]
    open_works = [work for work in works if not work.is_done]
    # All at once, since each call of the detector has a fixed cost.
    names = [as_text(name) for work in open_works for record in work.raw for name in names_in(record)]
    reader.read(names + [text for work in open_works for draft in work.rewrite.drafts for text in draft.texts])
    settle([work.rewrite for work in open_works], reader)
    return [[] if work.is_done else work.rows(reader) for work in works]


class _RejectWork:
    def __init__(self, reject: Record, archive: Sequence[Archived]) -> None:
        self.raw = [reject]
        self.is_done = any(text_links(reject["reason"], each.record["reason"]) is not None for each in archive)
        self.rewrite = Rewrite([[reject]], Numbering())

    def rows(self, reader: Reader) -> list[Row]:
        reject = Namer(reader, self.rewrite.finder).with_safe_names(self.rewrite.drafts[0].result())
        return [to_row("reject", reject, {"replacements": []})]


def _work(item: Any, archive: list[Archived], params: ScrubParams) -> BundleWork | _RejectWork:
    return _RejectWork(item, archive) if isinstance(item, dict) else BundleWork(item[0], item[1], archive, params)


def _parsed(row: Row) -> Archived:
    return Archived(row.kind, row.digest, record_of(row.messages, row.tools, row.record), orjson.loads(row.scrubbing))
