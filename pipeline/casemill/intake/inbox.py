"""The inbox's files as whole incidents, each with its annotations.

A first reading skims every record and notes where it lies. A second reads the records of one incident at a time.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from casemill.intake.bundles import Batch, read_batch, reject, waiting
from casemill.intake.columns import Columns
from casemill.intake.files import opened_records
from casemill.intake.formats.table import KNOWN, TRACE_READERS, is_column
from casemill.intake.index import Index, Packed
from casemill.intake.lines import Lines
from casemill.intake.pieces import Record
from casemill.intake.sharing import Helpers, Work
from casemill.intake.skimming import Skimmed, skim_stretch
from casemill.intake.times import with_settled_dates
from casemill.store.chunking import in_chunks
from casemill.store.errors import CasemillError
from casemill.store.files import visible_files
from casemill.store.progress import progress
from casemill_schemas.params.intake import IntakeParams
from casemill_schemas.records import Bundle, Reject

BYTES_FOR_A_HELPER = 100_000_000
"""Less is read before a helper has started."""
_MAX_HELPERS = 3
_TASK_BYTES = 8_000_000
_TASK_ITEMS = 1000


def read_inbox(folder: Path, params: IntakeParams, cores: int = 1) -> Iterator[Bundle | Reject]:
    """Incidents in the order of their ids, then the annotations that wait for theirs. The text is raw."""
    # Langfuse's blob export lists its files in `manifests`.
    paths = [path for path in visible_files(folder) if path.parent.name != "manifests" or path.parent == folder]
    names = [path.relative_to(folder).as_posix().encode(errors="replace").decode() for path in paths]
    try:
        count = min(cores - 1, _MAX_HELPERS, sum(path.stat().st_size for path in paths) // BYTES_FOR_A_HELPER)
        with closing(Index()) as index, closing(Helpers(count)) as helpers:
            reading = _Reading(paths, names, Columns(params), index, helpers)
            for file in progress(range(len(paths)), "inbox", "files"):
                yield from reading.skim_file(file)
            yield from reading.incidents()
            yield from waiting(index.waiting_notes(), dict(enumerate(names)))
    except (OSError, sqlite3.OperationalError, sqlite3.DataError) as error:
        raise CasemillError(
            f"Reading the inbox failed: {getattr(error, 'strerror', None) or error}. "
            "Its files must stay in place during a build, and the temporary folder (TMPDIR) needs room for a copy."
        ) from None


class _Reading:
    def __init__(self, paths: list[Path], names: list[str], columns: Columns, index: Index, helpers: Helpers) -> None:
        self.paths, self.names, self.columns, self.index, self.helpers = paths, names, columns, index, helpers

    def skim_file(self, file: int) -> Iterator[Reject]:
        name = self.names[file]
        work = Work(partial(skim_stretch, columns=self.columns), _is_in_place, Skimmed._make)
        has_known = has_unknown = False
        before = 0
        with opened_records(self.paths[file], name, partial(is_column, columns=self.columns)) as records:
            stretches = progress(self._stretches(records), "reading", "blocks")
            for skimmed in self.helpers.map(work, stretches):
                self.index.add(skimmed.rows, file, before)
                yield from (reject(name, before + line, reason) for line, reason in skimmed.set_aside)
                has_known |= skimmed.has_known
                has_unknown |= skimmed.has_unknown
                before += skimmed.lines
        if has_unknown and not has_known:
            raise CasemillError(
                f"{name}: unknown format. casemill reads {KNOWN}. Move the file out of the inbox, or map its columns "
                "in params.yaml, like `intake: {columns: {Customer said: input, Bot said: output}}`."
            )

    def _stretches(self, records: Iterable[Record]) -> Iterator[Iterable[Record]]:
        if isinstance(records, Lines):
            return records.cut(_TASK_BYTES)
        records = with_settled_dates(records, self.columns)
        return in_chunks(records, _size_of, _TASK_BYTES, _TASK_ITEMS)

    def incidents(self) -> Iterator[Bundle | Reject]:
        batches = map(self._batch, in_chunks(self.index.incidents(), lambda each: each.size, _TASK_BYTES, _TASK_ITEMS))
        work = Work(partial(read_batch, columns=self.columns), _is_of_traces, _restored)
        for item in self.helpers.map(work, batches):
            if isinstance(item, str):
                self.index.disown(item)
            else:
                yield item

    def _batch(self, incidents: list[Packed]) -> Batch:
        files = {file for packed in incidents for file in packed.files()}
        return Batch(incidents, {file: self.paths[file] for file in files}, {file: self.names[file] for file in files})


def _size_of(record: Record) -> int:
    return len(record.value) if type(record.value) is bytes else 0


def _is_in_place(stretch: Iterable[Record]) -> bool:
    return isinstance(stretch, Lines)


def _restored(item: Any) -> Bundle | Reject | str:
    return Bundle(*item) if type(item) is tuple else item


def _is_of_traces(batch: Batch) -> bool:
    """Other records are no larger than their incidents, which would take longer to send back than to read."""
    return all(packed.readers & TRACE_READERS.keys() for packed in batch.incidents)
