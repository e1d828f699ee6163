"""Opens the index, and builds it again when a build has passed it by."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from casemill.curate.index.filed import catch_up
from casemill.store.files import replacing
from casemill.store.lock import locked
from casemill.store.version import VERSION
from casemill.store.workspace import Workspace

_SCHEMA = Path(__file__).with_name("schema.sql")
_SOURCES = (
    ("validate", "incidents"),
    ("validate", "annotations"),
    ("validate", "decisions"),
    ("dedupe", "incident_groups"),
    ("tag", "incident_slices"),
    ("freeze", "outcomes"),
    ("freeze", "held"),
)


@contextmanager
def opened(workspace: Workspace, *, searchable: bool = False) -> Iterator[sqlite3.Connection]:
    """The index, up to date. Making it searchable reads every conversation, so that waits until it is asked for."""
    if not _is_current(workspace, searchable):
        with locked(workspace):
            if not _is_current(workspace, searchable):
                refresh(workspace, searchable=searchable)
    with closing(_connect(_path(workspace))) as index:
        catch_up(index, workspace)
        yield index


def refresh(workspace: Workspace, *, searchable: bool = False) -> None:
    """Index the last build. The caller holds the lock."""
    from casemill.curate.index.filling import fill

    stamp, path = _stamp(workspace), _path(workspace)
    with replacing(path) as partial:
        for leftover in (partial, path.with_name(f"{path.name}-journal")):
            leftover.unlink(missing_ok=True)
        with closing(_connect(partial)) as index:
            index.executescript("PRAGMA journal_mode = OFF;" + _SCHEMA.read_text(encoding="utf-8"))
            with index:
                fill(index, workspace, searchable)
                index.execute("INSERT INTO built VALUES (?, ?)", (stamp, searchable))
            catch_up(index, workspace)


def _is_current(workspace: Workspace, searchable: bool) -> bool:
    stamp = _stamp(workspace)
    try:
        with closing(_connect(_path(workspace))) as index:
            found = index.execute("SELECT 1 FROM built WHERE stamp = ? AND searchable >= ?", (stamp, searchable))
            return found.fetchone() is not None
    except sqlite3.DatabaseError:
        return False


def _stamp(workspace: Workspace) -> str:
    sources = (_SCHEMA, *(workspace.built(workspace.table(*source)) for source in _SOURCES))
    return repr([VERSION, *((each.st_size, each.st_mtime_ns) for each in map(Path.stat, sources))])


def _path(workspace: Workspace) -> Path:
    return workspace.cache / "curate.sqlite"


def _connect(path: Path) -> sqlite3.Connection:
    index = sqlite3.connect(path, timeout=60)
    index.row_factory = sqlite3.Row
    return index
