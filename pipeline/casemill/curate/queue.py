"""Incidents in the order in which they are worth a look."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casemill.curate.index.words import lines, query
from casemill.curate.masking import headline
from casemill.store.errors import CasemillError, suggest
from casemill.store.workspace import Workspace

STATUSES = ("pending", "held", "promoted", "rejected")


class Filters(NamedTuple):
    status: str = "pending"  # or `all`
    slices: Sequence[str] = ()
    search: str = ""
    group: str | None = None
    folded: bool = True  # a group takes one row, unless it is the group asked for


class Entry(NamedTuple):
    """A row of the queue."""

    incident_id: str
    status: str
    reason: str | None
    risk: str | None
    asked: str
    turns: int
    calls: int
    occurred_at: str | None
    signals: list[str]
    slices: list[str]
    thin: list[str]
    """Its slices that lack cases."""
    group_id: str
    group_size: int
    """The incidents of its group that have the status asked for, itself included."""
    cursor: int
    """The rank after which the next row comes."""


def entries(index: sqlite3.Connection, workspace: Workspace, filters: Filters, after: int = 0) -> Iterator[Entry]:
    for row in rows(index, filters, after):
        cells = {name: cell for name, cell in dict(row).items() if name in Entry._fields}
        cells |= {name: lines(row[name]) for name in ("signals", "slices", "thin")}
        cells["asked"] = headline(row["asked"], workspace)
        yield Entry(**cells, group_size=_group_size(index, row, filters.status), cursor=cursor_after(row, filters))


def rows(index: sqlite3.Connection, filters: Filters, after: int = 0) -> Iterator[sqlite3.Row]:
    """Each row is one seek, so that neither the number of incidents nor the size of a group adds to its cost."""
    _check(index, filters)
    match, last = query(filters.search, [filters.status, *filters.slices]), 2**62
    if filters.group is not None:
        group = index.execute("SELECT * FROM incidents WHERE group_id = ? LIMIT 1", (filters.group,)).fetchone()
        if group is None:
            raise CasemillError(f"The last build has no incident in the group {filters.group}.")
        after, last = max(after, group["group_start"] - 1), group["group_end"]
    seek = (
        "SELECT * FROM incidents WHERE rank = "
        "(SELECT rowid FROM finder WHERE finder MATCH ? AND rowid > ? AND rowid <= ? ORDER BY rowid LIMIT 1)"
    )
    while row := index.execute(seek, (match, after, last)).fetchone():
        yield row
        after = cursor_after(row, filters)


def cursor_after(row: sqlite3.Row, filters: Filters) -> int:
    return row["group_end"] if filters.folded and filters.group is None else row["rank"]


def status_counts(index: sqlite3.Connection) -> dict[str, int]:
    counted = dict(index.execute("SELECT status, size FROM tallies WHERE slice = ''").fetchall())
    return {status: counted.get(status, 0) for status in STATUSES}


def slice_counts(index: sqlite3.Connection, status: str = "all") -> dict[str, int]:
    counted = index.execute(
        "SELECT slice, sum(size) FROM tallies WHERE ? IN ('all', status) AND slice <> '' AND size GROUP BY slice",
        (status,),
    )
    return dict(counted.fetchall())


def _group_size(index: sqlite3.Connection, row: sqlite3.Row, status: str) -> int:
    start, end = row["group_start"], row["group_end"]
    if status == "all" or start == end:
        return end - start + 1
    counted = "SELECT count(*) FROM incidents WHERE status = ? AND rank BETWEEN ? AND ?"
    return index.execute(counted, (status, start, end)).fetchone()[0]


def _check(index: sqlite3.Connection, filters: Filters) -> None:
    if filters.status not in (*STATUSES, "all"):
        raise CasemillError(f"There is no status {filters.status}. {suggest(filters.status, [*STATUSES, 'all'])}")
    known = slice_counts(index) if filters.slices else {}
    for name in filters.slices:
        if name not in known:
            raise CasemillError(f"No incident is in the slice {name}. {suggest(name, known)}")
