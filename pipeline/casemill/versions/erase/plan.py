"""What an erase will destroy, found before anything is touched."""

import mmap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import orjson

from casemill.dataset.authored import decisions_in
from casemill.intake.inbox import read_inbox
from casemill.intake.tables import read_column
from casemill.scrub.archive_index import names_of
from casemill.store.batches import archived
from casemill.store.documents import read_documents
from casemill.store.dvc import pointer
from casemill.store.erasures import erasures
from casemill.store.errors import CasemillError, CheckFailed
from casemill.store.files import visible_files
from casemill.store.gitlog import commits_naming, objects_named
from casemill.store.journal import remove
from casemill.store.objects import Stores
from casemill.store.progress import progress
from casemill.store.releases import released
from casemill.store.workspace import Workspace
from casemill.versions.archive import Pending, RawFile, describe
from casemill.versions.erase.copies import POINTERS, Found, copies_on_disk, marks_of, rows_of, stored_copies
from casemill.versions.erase.identify import identify
from casemill.versions.pins import link_or_copy, obtain
from casemill.versions.release import used_names
from casemill_schemas.records import Bundle
from casemill_schemas.release import Erasure, Release
from casemill_schemas.review import Decision


@dataclass
class Plan:
    erasure: Erasure
    reissues: list[Release]
    """The versions to withdraw. `erasure.reissued` has their new names."""
    batches: dict[str, Path]
    """Those to store again without the incident: the name of each, and where to read it."""
    raw_files: list[RawFile]
    files: list[Path]
    """Other files to delete or rewrite."""
    stored: Found
    commits: list[str]


def plan_erasure(workspace: Workspace, asked: Erasure, pending: Pending, stores: Stores, scratch: Path) -> Plan:
    batches = [*archived(workspace, "batch"), *filter(None, [pending.batch])]
    erasure = identify(workspace, asked, batches)
    ids = erasure.ids
    named = {path.name: path for path in batches} | dict(_pinned_only(workspace, scratch))
    holding = {name: rows for name, path in named.items() if (rows := rows_of(path, ids))}
    marks = {*erasure.marks, *(mark for rows in holding.values() for each in marks_of(rows) for mark in each)}
    stored = stored_copies(workspace, stores, ids, marks)
    _check_branches_are_merged(workspace, stored)
    on_disk = copies_on_disk(workspace, ids)
    if not (holding or on_disk or stored.ours or erasure in erasures(workspace)):
        raise CasemillError(f"There is no incident {asked.incident_id}. `casemill sql 'FROM incidents'` lists them.")

    reissues = [
        each
        for each in released(workspace)
        if holding.keys() & each.inputs or workspace.versions / each.name / "cases.parquet" in on_disk
    ]
    reissued = erasure.reissued | dict(_new_names(workspace, reissues))
    raw_files = list(_raw_files(workspace, ids | {asked.incident_id}, scratch))
    if unarchived := [workspace.relative(path) for path in raw_files if path not in pending.raw_files]:
        raise CasemillError(
            f"{unarchived[0]} holds the incident, and other records that could not be scrubbed. "
            "Take the incident out of it, or move it out of the workspace, and erase again."
        )
    return Plan(
        erasure.model_copy(update={"marks": sorted(stored.marks), "reissued": reissued}),
        reissues,
        {name: named[name] for name in holding},
        describe(workspace, raw_files, batches),
        [
            *on_disk,
            *_journals(workspace, ids),
            *_sheets(workspace, ids),
            *_decisions(workspace, ids),
        ],
        stored,
        commits_naming(workspace.root, ids, ["data/cases", "data/inbox"]),
    )


def _pinned_only(workspace: Workspace, scratch: Path) -> Iterator[tuple[str, Path]]:
    """Batches that an earlier erase took out of the archive, and that a stale clone's release still pins."""
    for name, md5 in {pin for each in released(workspace) for pin in each.inputs.items()}:
        path = workspace.archive / name
        if name.startswith("batch-") and not pointer(path).exists():
            with suppress(CheckFailed):  # It is gone, and its text with it.
                yield name, obtain(workspace, {path: md5}, scratch)[path]


def _check_branches_are_merged(workspace: Workspace, stored: Found) -> None:
    root, unmerged = workspace.root, ["--branches", "--remotes", "--not", "HEAD"]
    elsewhere = objects_named(root, unmerged, POINTERS) - objects_named(root, ["HEAD"], POINTERS)
    elsewhere |= objects_named(root, [*unmerged, "--no-merges"], ["data/versions/*.json"])
    if any(names & elsewhere for names in stored.ours.values()):
        raise CasemillError(
            "Nothing was erased: another branch has a batch or a version that holds this incident beside others, which "
            "would be lost. Merge or delete that branch first; `git branch --all --no-merged` lists the candidates."
        )


def _new_names(workspace: Workspace, releases: Iterable[Release]) -> Iterator[tuple[str, str]]:
    used = used_names(workspace)
    for each in releases:
        new = next(name for number in count(1) if (name := f"{each.first_name}-r{number}").lower() not in used)
        yield each.name, new


def _raw_files(workspace: Workspace, ids: frozenset[str], scratch: Path) -> Iterator[Path]:
    """Each file is read on its own, because a merged record remembers only one of its files."""
    for path in progress(visible_files(workspace.inbox), "searching the inbox", "files"):
        alone = scratch / "alone"
        remove(alone)
        alone.mkdir()
        link_or_copy(path, alone / path.name)
        bundles = (each for each in read_inbox(alone, workspace.params.intake) if isinstance(each, Bundle))
        if _quotes(path, ids) or any(ids.intersection(names_of(each)) for each in bundles):
            yield path


def _quotes(path: Path, ids: frozenset[str]) -> bool:
    """Whether an id stands in the file as a JSON string, as it does in a record too broken to read."""
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(orjson.dumps(name)) >= 0 for name in ids)


def _journals(workspace: Workspace, ids: frozenset[str]) -> list[Path]:
    return [path for path in sorted(workspace.runs.rglob("*.jsonl")) if _quotes(path, ids)]


def _sheets(workspace: Workspace, ids: frozenset[str]) -> Iterator[Path]:
    for path in visible_files(workspace.data / "sheets"):
        with suppress(CasemillError):  # Not a sheet of ours.
            if ids.intersection(read_column(path, "incident_id")):
                yield path


def _decisions(workspace: Workspace, ids: frozenset[str]) -> Iterator[Path]:
    """The files that hold one decision on it, and nothing else."""
    for path in visible_files(workspace.cases):
        filed = decisions_in(path, workspace.relative(path))
        if len(filed) == 1 and isinstance(filed[0], Decision) and filed[0].incident_id in ids:
            documents = list(read_documents(path, workspace.relative(path)))
            if len(documents) == 1 and isinstance(documents[0].value, dict):
                yield path
