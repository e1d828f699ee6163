"""What the archive holds, by id, without its texts in memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson
import polars as pl
import pyarrow.parquet as pq

from casemill.scrub.ids import file_spellings, id_spellings
from casemill.store.batches import Row
from casemill.store.tables import row_groups
from casemill_schemas.records import Bundle, Reject

_ROW_GROUPS_IN_MEMORY = 16


class Entry(NamedTuple):
    digest: str
    path: Path
    row_group: int
    row: int


class ArchiveIndex:
    def __init__(self, batches: Sequence[Path]) -> None:
        self._incidents: defaultdict[str, list[Entry]] = defaultdict(list)
        self._annotations: defaultdict[str, list[Entry]] = defaultdict(list)
        self._rejects: defaultdict[tuple[str, int | None], list[Entry]] = defaultdict(list)
        self._aliases: dict[str, list[str]] = {}
        self._owners: dict[str, str] = {}
        self._row_group = lru_cache(_ROW_GROUPS_IN_MEMORY)(_read_row_group)
        for path in batches:
            for number, part in enumerate(row_groups(path, ["kind", "incident_id", "digest", "record"])):
                for row, (kind, incident_id, digest, record) in enumerate(part.iter_rows()):
                    self._add(kind, incident_id, record, Entry(digest, path, number, row))

    def entries(self, item: Bundle | Reject) -> list[Entry]:
        """All that is archived of this incident under any of its names, or the rejects at the same place."""
        if not isinstance(item, Bundle):
            return sorted(
                each for file in file_spellings(item["file"]) for each in self._rejects.get((file, item["line"]), ())
            )
        if not (self._incidents or self._annotations):
            return []
        own = id_spellings((item.incident or item.annotations[0])["incident_id"])
        known = [name for name in own if name in self._incidents] or [
            self._owners[name] for name in own if name in self._owners
        ]
        names = {*names_of(item), *known, *(alias for name in known for alias in self._aliases.get(name, ()))}
        incidents = [entry for name in known for entry in self._incidents[name]]
        return sorted([*incidents, *(entry for name in names for entry in self._annotations.get(name, ()))])

    def rows(self, entries: Iterable[Entry]) -> list[Row]:
        return [Row._make(self._row_group(entry.path, entry.row_group).row(entry.row)) for entry in entries]

    def _add(self, kind: str, incident_id: str, record: str, entry: Entry) -> None:
        if kind == "annotation":
            self._annotations[incident_id].append(entry)
        elif kind == "reject":
            reject = orjson.loads(record)
            self._rejects[reject["file"], reject["line"]].append(entry)
        else:
            self._incidents[incident_id].append(entry)
            for alias in orjson.loads(record).get("aliases", ()):
                self._aliases.setdefault(incident_id, []).append(alias)
                self._owners[alias] = min(incident_id, self._owners.get(alias, incident_id))


def names_of(bundle: Bundle) -> list[str]:
    """Every id under which a batch may know this bundle."""
    incident = bundle.incident
    raw = (
        [incident["incident_id"], *incident.get("aliases", ())] if incident else [bundle.annotations[0]["incident_id"]]
    )
    return [spelling for name in raw for spelling in id_spellings(name)]


def _read_row_group(path: Path, number: int) -> pl.DataFrame:
    with pq.ParquetFile(path) as file:
        return pl.DataFrame(file.read_row_group(number))
