"""A note of the work in hand, from which the next command undoes or finishes what an interrupted one left."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from casemill.store.commits import stage_own_files
from casemill.store.errors import CasemillError
from casemill.store.files import read_json, write_json
from casemill.store.git import tagged
from casemill.store.workspace import Workspace


def journal_path(workspace: Workspace) -> Path:
    return workspace.local / "unfinished.json"


@contextmanager
def adding(workspace: Workspace, paths: Iterable[Path], tag: str | None = None) -> Iterator[None]:
    """Unless the block ends well or creates `tag`, those of `paths` that are new are removed again."""
    new = [workspace.relative(path) for path in paths if not path.exists()]
    _amend(workspace, undo=new, tag=tag)
    try:
        yield
    except BaseException:
        with suppress(OSError, CasemillError):  # The journal stays for the next command, and the first error is told.
            settle(workspace)
        raise
    if tag:
        stage_own_files(workspace)
    _amend(workspace, undo=None, tag=None)


def commit_to_erasing(workspace: Workspace, erasure: dict[str, Any] | None) -> None:
    """From here the additions stay, and the erasure is finished whatever happens. None says that it is."""
    _amend(workspace, undo=None, erasure=erasure)


def unfinished_erasure(workspace: Workspace) -> dict[str, Any] | None:
    return _read(workspace).get("erasure")


def settle(workspace: Workspace) -> str | None:
    """Undo interrupted additions, or if their tag was made, finish and return its name. Hold the lock."""
    journal = _read(workspace)
    finished = journal["tag"] if "tag" in journal and tagged(workspace.root, journal["tag"]) else None
    if finished:
        stage_own_files(workspace)
    else:
        for name in reversed(journal.get("undo", ())):
            remove(workspace.root / name)
    _amend(workspace, undo=None, tag=None)
    return finished


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _read(workspace: Workspace) -> dict[str, Any]:
    return read_json(journal_path(workspace)) if journal_path(workspace).exists() else {}


def _amend(workspace: Workspace, **entries: Any) -> None:
    if journal := {key: value for key, value in (_read(workspace) | entries).items() if value}:
        write_json(journal_path(workspace), journal)
    else:
        journal_path(workspace).unlink(missing_ok=True)
