"""Moving the inbox's scrubbed records into the archive, and deleting the raw files."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import orjson

from casemill.store.canonical import fingerprint
from casemill.store.dvc import clear_caches, pointer, pull_missing, track
from casemill.store.files import read_json, replacing, visible_files, write_json
from casemill.store.git import git
from casemill.store.journal import adding
from casemill.store.workspace import Workspace
from casemill.versions.pipeline import Pipeline, scratch_folder


class Pending(NamedTuple):
    """What the inbox holds and the archive does not."""

    batch: Path | None
    raw_files: dict[Path, str]
    """The files that it covers, each with its signature from before it was read."""


class RawFile(NamedTuple):
    name: str
    rejects: int
    """Records that could not be read. The archive has their line and the reason, and none of their text."""


class Archived(NamedTuple):
    batch: str | None
    """The new file in `data/archive/`; None if the inbox held nothing new."""
    counts: dict[str, int]
    """Its incidents, annotations and rejects."""
    purged: tuple[RawFile, ...] = ()
    kept: tuple[str, ...] = ()
    """Raw files that a purge left, because the archive lacks something in them."""


@dataclass(frozen=True)
class _Aside(Workspace):
    """Writes stage outputs elsewhere, since DVC will not check out over a changed data/build."""

    folder: Path

    def table(self, stage: str, name: str) -> Path:
        return self.folder / f"{stage}-{name}.parquet"

    def metrics(self, stage: str) -> Path:
        return self.folder / f"{stage}.json"


def archive(workspace: Workspace, pipeline: Pipeline) -> Archived:
    with scratch_folder(workspace) as scratch:
        return keep(workspace, scrub_inbox(workspace, pipeline, scratch))


def scrub_inbox(workspace: Workspace, pipeline: Pipeline, scratch: Path) -> Pending:
    from casemill.store.tables import read_table

    pull_missing(workspace, tracked(workspace, "batch"))
    raw_files = {path: _signature(workspace, path) for path in visible_files(workspace.inbox)}
    aside = _Aside(workspace.root, scratch)
    pipeline.scrub(aside)
    batch = aside.table("scrub", "batch")
    rows = read_table(batch, ["kind", "record"])
    rejects = map(orjson.loads, rows.filter(kind="reject")["record"])
    failed = {each["file"] for each in rejects if each["reason"].startswith("scrubbing failed")}
    covered = {
        path: signature for path, signature in raw_files.items() if failed.isdisjoint(_spellings(workspace, path))
    }
    return Pending(batch if rows.height else None, covered)


def keep(workspace: Workspace, pending: Pending) -> Archived:
    """Store the batch, and only then note that its raw files may go."""
    from casemill.store.batches import content_name
    from casemill.store.tables import read_table

    name, kinds = None, Counter[str]()
    if pending.batch:
        name, kinds = content_name("batch", pending.batch), Counter(read_table(pending.batch, ["kind"])["kind"])
        with adding(workspace, with_pointers([workspace.archive / name])):
            track(workspace, put(workspace, {name: pending.batch}))
        # Staged, so that `git commit -a` cannot leave it behind.
        git(workspace.root, "add", workspace.relative(pointer(workspace.archive / name)), check=False)
    note_archived(workspace, pending)
    return Archived(name, {f"{kind}s": kinds[kind] for kind in ("incident", "annotation", "reject")})


def note_archived(workspace: Workspace, pending: Pending) -> None:
    batches = [path.name for path in tracked(workspace, "batch")]
    write_json(_note_path(workspace), {"batches": batches, "raw_files": sorted(pending.raw_files.values())})


def put(workspace: Workspace, files: Mapping[str, Path]) -> list[Path]:
    """Copy files into the archive under these names, and return those that need a pointer."""
    new = {
        workspace.archive / name: file for name, file in files.items() if not pointer(workspace.archive / name).exists()
    }
    for path, file in new.items():
        with replacing(path) as partial:
            shutil.copyfile(file, partial)
    return list(new)


def tracked(workspace: Workspace, prefix: str) -> list[Path]:
    """The archive's files of one kind, on disk or not."""
    return [each.with_suffix("") for each in sorted(workspace.archive.glob(f"{prefix}-*.dvc"))]


def with_pointers(paths: Iterable[Path]) -> list[Path]:
    return [each for path in paths for each in (path, pointer(path))]


def purgeable(workspace: Workspace) -> list[Path]:
    """The raw files that have not changed since all their records were archived."""
    if not _note_path(workspace).exists():
        return []
    note = read_json(_note_path(workspace))
    if not {path.name for path in tracked(workspace, "batch")}.issuperset(note["batches"]):
        return []
    archived = set(note["raw_files"])
    return [path for path in visible_files(workspace.inbox) if _signature(workspace, path) in archived]


def describe(workspace: Workspace, paths: Iterable[Path], batches: Iterable[Path]) -> list[RawFile]:
    from casemill.store.tables import read_table

    records = {
        each for path in batches for each in read_table(path, ["kind", "record"]).filter(kind="reject")["record"]
    }
    rejects = [each for each in map(orjson.loads, records) if "was erased" not in each["reason"]]
    counts = Counter(each["file"] for each in rejects)
    return [
        RawFile(workspace.relative(path), sum(counts[each] for each in _spellings(workspace, path))) for path in paths
    ]


def purge_inbox(
    workspace: Workspace, archived: Archived, confirm: Callable[[list[RawFile]], object] | None
) -> Archived:
    files = describe(workspace, purgeable(workspace), tracked(workspace, "batch"))
    if files and confirm:
        confirm(files)
    purged = purge(workspace, files)
    return archived._replace(purged=purged, kept=tuple(map(workspace.relative, visible_files(workspace.inbox))))


def purge(workspace: Workspace, files: Iterable[RawFile]) -> tuple[RawFile, ...]:
    """Delete those of these raw files that are still as they were archived."""
    if hasattr(os, "sync"):
        os.sync()  # DVC and renames leave the archived copy in the system's buffers.
    clear_caches(workspace)
    unchanged = set(purgeable(workspace))
    safe = {workspace.root / each.name: each for each in files if workspace.root / each.name in unchanged}
    for path in safe:
        path.unlink()
    for folder in sorted({folder for path in safe for folder in path.parents}, reverse=True):
        if workspace.inbox in folder.parents and not any(folder.iterdir()):
            folder.rmdir()
    return tuple(safe.values())


def _spellings(workspace: Workspace, path: Path) -> tuple[str, str]:
    from casemill.scrub.ids import file_spellings

    return file_spellings(path.relative_to(workspace.inbox).as_posix())


def _signature(workspace: Workspace, path: Path) -> str:
    # Any write changes st_ctime, even one that keeps the size and sets st_mtime back.
    status = path.stat()
    return fingerprint([ascii(workspace.relative(path)), status.st_size, status.st_mtime_ns, status.st_ctime_ns])


def _note_path(workspace: Workspace) -> Path:
    return workspace.local / "archived.json"
