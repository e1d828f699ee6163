"""Finds the stored copies of an incident by their content, as no record lists what every machine has built."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import orjson
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from casemill.store.canonical import fingerprint
from casemill.store.gitlog import objects_named
from casemill.store.objects import FOLDER_SUFFIX, Store, Stores
from casemill.store.progress import progress
from casemill.store.workspace import Workspace
from casemill.versions.history import HISTORY_FILE

POINTERS = ("data/archive/*.dvc", "data/versions/*.dvc")
# The id column of each kind of table with text, and a column that tells it from tables that have ids alone.
_TEXT_TABLES = {"incident_id": "record", "case_id": "messages"}
_STAGE_TABLES = {
    f"{name}.parquet" for name in ("batch", "incidents", "annotations", "decisions", "candidates", "cases")
}


@dataclass
class Found:
    ours: dict[Store, set[str]] = field(default_factory=dict)
    """The objects to destroy, with the folder objects that list them."""
    others: dict[Store, set[str]] = field(default_factory=dict)
    """Objects with such an id that may be another workspace's."""
    ids: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)


def rows_of(file: Path | IO[bytes], ids: Iterable[str]) -> list[tuple[str, str | None]]:
    """The id and messages of each such row, if the file is a table with text."""
    try:
        table = pq.ParquetFile(file)
    except pa.ArrowInvalid:
        return []
    with table:
        names = table.schema_arrow.names
        key = next((key for key, text in _TEXT_TABLES.items() if key in names and text in names), "")
        rows: list[tuple[str, str | None]] = []
        for index in range(table.num_row_groups if key else 0):
            wanted = pl.col(key).cast(pl.String).is_in(list(ids))
            if (part := pl.DataFrame(table.read_row_group(index, [key])).filter(wanted)).height and "messages" in names:
                part = pl.DataFrame(table.read_row_group(index, [key, "messages"])).filter(wanted)
            rows += [(row[key], row.get("messages")) for row in part.iter_rows(named=True)]
        return rows


def marks_of(rows: Iterable[tuple[str, str | None]]) -> Iterator[list[str]]:
    """For each row, a short hash of what the user had said by each turn. A case ends at one of these turns."""
    for name, messages in rows:
        try:
            said = [each["content"] for each in orjson.loads(messages or "[]") if each["role"] == "user"]
        except (ValueError, KeyError, TypeError):  # Someone else's table.
            continue
        yield [fingerprint([name, *said[: turn + 1]])[:12] for turn in range(len(said))]


def copies_on_disk(workspace: Workspace, ids: Collection[str]) -> list[Path]:
    folders = (workspace.archive, workspace.versions, workspace.dataset, workspace.data / "build", workspace.runs)
    return [path for folder in folders for path in sorted(folder.rglob("*.parquet")) if rows_of(path, ids)]


def stored_copies(workspace: Workspace, stores: Stores, ids: Collection[str], marks: Iterable[str]) -> Found:
    """An object is this workspace's if its own cache has it, if a commit names it, or if it is a stage's output
    with the incident's id and words: a build that another machine pushed and never committed.
    """
    listed = {store: store.names() for store in (stores.cache, *stores.remotes)}
    source = {name: store for store in reversed(listed) for name in listed[store]}
    folders = {name: store.members(name) for name, store in source.items() if name.endswith(FOLDER_SUFFIX)}
    owned = objects_named(workspace.root, ["--all", "--reflog"], ["dvc.lock", *POINTERS])
    owned |= {member for name in owned & folders.keys() for member in folders[name].values()}
    if stores.cache.folder and stores.cache.folder.resolve().is_relative_to(workspace.root):
        owned |= listed[stores.cache]

    members = [(path, member) for files in folders.values() for path, member in files.items()]
    tables = {
        member for path, member in members if path in _STAGE_TABLES or (member in owned and path.endswith(".parquet"))
    }
    tables |= source.keys() - folders.keys() - {member for _, member in members}
    holders = {}
    for name in progress(sorted(tables & source.keys()), "searching", "objects"):
        with source[name].open(name) as file:
            if rows := rows_of(file, ids):
                holders[name] = rows

    ours = holders.keys() & owned
    marks = {*marks, *(mark for name in ours for each in marks_of(holders[name]) for mark in each)}
    same_words = {name for name, rows in holders.items() if any(each and each[-1] in marks for each in marks_of(rows))}
    versions = {member for files in folders.values() if HISTORY_FILE in files for member in files.values()}
    for files in folders.values():
        if same_words.intersection(files.values()):
            ours |= holders.keys() & set(files.values()) - versions
    found = {name for each in ours for name, _ in holders[each]}
    ours |= {name for name, files in folders.items() if ours.intersection(files.values())}
    return Found(_by_store(listed, ours), _by_store(listed, holders.keys() - ours), found, marks)


def _by_store(listed: dict[Store, set[str]], names: set[str]) -> dict[Store, set[str]]:
    return {store: present & names for store, present in listed.items() if present & names}
