"""Keeps the index in step with the files of `data/cases/`."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from casemill.store.workspace import Workspace


def catch_up(index: sqlite3.Connection, workspace: Workspace) -> None:
    """Read the files that changed, and work out again the status of what they decide."""
    # With no file left, the build may still have seen some.
    stamps = {"": "", **dict(_stamps(workspace.cases, workspace.relative(workspace.cases)))}
    if stamps == _known(index):
        return

    from casemill.curate.index.standing import apply_changes, read_file

    with index:
        index.execute("BEGIN IMMEDIATE")
        known = _known(index)
        for name in sorted({name for name, _ in stamps.items() ^ known.items()}):
            index.execute("DELETE FROM filed WHERE file = ?", (name,))
            index.execute("DELETE FROM files WHERE name = ?", (name,))
            if name in stamps:
                index.execute("INSERT INTO files VALUES (?, ?)", (name, stamps[name]))
                read_file(index, workspace, name)
        apply_changes(index, workspace)
        count_holds(index)


def count_holds(index: sqlite3.Connection) -> None:
    index.execute("DELETE FROM hold_tallies")
    index.execute("INSERT INTO hold_tallies SELECT code, eval, count(*) FROM held WHERE settled = 0 GROUP BY 1, 2")


def _known(index: sqlite3.Connection) -> dict[str, str]:
    return dict(index.execute("SELECT name, stamp FROM files").fetchall())


def _stamps(folder: Path, name: str) -> Iterator[tuple[str, str]]:
    """Every command does this for every decision ever made, and pathlib would take five times as long."""
    for entry in os.scandir(folder) if folder.is_dir() else ():
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if entry.is_dir():
            yield from _stamps(Path(entry), f"{name}/{entry.name}")
        elif entry.is_file():
            facts = entry.stat()
            yield f"{name}/{entry.name}", f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"
