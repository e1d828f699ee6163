"""Carrying out an erase. Replacements are stored before anything is destroyed, and every step can be repeated."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from casemill.scrub.detect.hard import hard_identifiers
from casemill.store.batches import content_name
from casemill.store.commits import ERASE_SUBJECT, check_can_commit, stage_own_files
from casemill.store.documents import to_yaml
from casemill.store.dvc import clear_caches, pointer, pull_missing, push, repro, track
from casemill.store.erasures import erasure_path
from casemill.store.errors import CasemillError
from casemill.store.files import PARTIAL_SUFFIX, replacing, write_text
from casemill.store.git import tagged
from casemill.store.gitlog import files_naming
from casemill.store.journal import adding, commit_to_erasing, remove, unfinished_erasure
from casemill.store.objects import Stores, stores
from casemill.store.releases import released, withdrawn
from casemill.store.tables import read_table
from casemill.store.workspace import Workspace
from casemill.versions import archive, publish
from casemill.versions.erase.plan import Plan, plan_erasure
from casemill.versions.erase.reissue import reissue, without_rows
from casemill.versions.pipeline import Pipeline, scratch_folder
from casemill.versions.release import now
from casemill.versions.verify import check_stored
from casemill_schemas.release import Erasure


class Erased(NamedTuple):
    """What an erase will do, or has done."""

    incident_id: str
    aliases: list[str]
    reissued: dict[str, str]
    """Each withdrawn version, and the one that replaces it."""
    raw_files: list[archive.RawFile]
    """Deleted whole, once their other records are archived."""
    files: list[str]
    objects: dict[str, int]
    """How many are destroyed in DVC's cache and in each remote."""
    left_objects: list[str]
    """Objects with the same id that may be another workspace's."""
    left_files: list[str]
    """Files that people wrote and that name the incident."""
    commits: list[str]
    """Commits whose criteria may quote it. History is never rewritten."""


def erase(
    workspace: Workspace, name: str, reason: str, pipeline: Pipeline, confirm: Callable[[Erased], object]
) -> Erased:
    if not reason.strip() or hard_identifiers(reason):
        raise CasemillError("Give a reason, with no personal data in it: it is committed to git.")
    asked = Erasure(incident_id=name.strip(), erased_by=check_can_commit(workspace), reason=reason, time=now())
    return _erase(workspace, asked, pipeline, confirm)


def finish(workspace: Workspace, pipeline: Pipeline) -> Erased:
    """Go on with the erase that the journal holds."""
    erasure = Erasure.model_validate(unfinished_erasure(workspace))
    check_can_commit(workspace)
    _record(workspace, erasure)
    return _erase(workspace, erasure, pipeline, lambda _: None)


def _erase(workspace: Workspace, asked: Erasure, pipeline: Pipeline, confirm: Callable[[Erased], object]) -> Erased:
    pull_missing(
        workspace, [*archive.tracked(workspace, "*"), *(workspace.versions / each.name for each in released(workspace))]
    )
    with stores(workspace) as everywhere, _without_live_runs(workspace):
        with scratch_folder(workspace) as scratch:
            pending = archive.scrub_inbox(workspace, pipeline, scratch)
            plan = plan_erasure(workspace, asked, pending, everywhere, scratch)
            summary = _summary(workspace, plan)
            confirm(summary)
            _store_replacements(workspace, plan, pending, scratch)
        _record(workspace, plan.erasure)
        _destroy_files(workspace, plan, pending)
        repro(workspace)
        reissued = plan.erasure.reissued.values()
        untagged = [
            each for each in released(workspace) if each.name in reissued and not tagged(workspace.root, each.name)
        ]
        publish.commit_and_tag(
            workspace, f"{ERASE_SUBJECT} {plan.erasure.incident_id}\n\n{plan.erasure.reason}", untagged
        )
        stage_own_files(workspace)
        _destroy_objects(workspace, plan, everywhere)
    clear_caches(workspace)
    commit_to_erasing(workspace, None)
    return summary


def _store_replacements(workspace: Workspace, plan: Plan, pending: archive.Pending, scratch: Path) -> None:
    cleaned = {}
    for name, batch in plan.batches.items():
        path = scratch / f"cleaned-{name}"
        without_rows(batch, path, "incident_id", plan.erasure.ids)
        cleaned[name] = {content_name("batch", path): path} if read_table(path, ["kind"]).height else {}
    if plan.raw_files and pending.batch and pending.batch.name not in plan.batches:
        cleaned[pending.batch.name] = {content_name("batch", pending.batch): pending.batch}
    files = {name: path for each in cleaned.values() for name, path in each.items()}
    names = [plan.erasure.reissued[each.name] for each in plan.reissues]
    for old, name in zip(plan.reissues, names, strict=True):
        check_stored(workspace, old, scratch)
        files |= reissue(workspace, old, plan.erasure, cleaned, scratch / "reissues" / name)
        remove(workspace.versions / name)

    paths = archive.with_pointers(workspace.archive / name for name in files)
    with adding(workspace, [*paths, *(path for name in names for path in publish.version_paths(workspace, name))]):
        folders = [(scratch / "reissues" / name).rename(workspace.versions / name) for name in names]
        track(workspace, [*archive.put(workspace, files), *folders])
        for name in names:
            publish.announce(workspace, name)
        commit_to_erasing(workspace, plan.erasure.model_dump())


def _record(workspace: Workspace, erasure: Erasure) -> None:
    write_text(erasure_path(workspace, erasure.incident_id), to_yaml(erasure.model_dump()))


def _destroy_files(workspace: Workspace, plan: Plan, pending: archive.Pending) -> None:
    for old, new in withdrawn(workspace).items():
        remove(pointer(workspace.versions / old))
        remove(workspace.versions / old)
        write_text(
            publish.card_path(workspace, old), f"# Dataset {old}\n\nWithdrawn when an incident was erased. Use {new}.\n"
        )
    for path in [*plan.files, *workspace.data.rglob(f".*{PARTIAL_SUFFIX}")]:
        if path.is_relative_to(workspace.runs) and path.suffix == ".parquet":
            without_rows(path, path, "case_id", plan.erasure.ids)
        elif path.is_relative_to(workspace.runs) and path.suffix == ".jsonl":
            _without_lines(path, plan.erasure.ids)
        else:
            remove(pointer(path))
            remove(path)
    if plan.raw_files:
        archive.note_archived(workspace, pending)
    if len(archive.purge(workspace, plan.raw_files)) < len(plan.raw_files):
        raise CasemillError("A raw file that holds the incident changed meanwhile. Run the command again.")


def _without_lines(path: Path, ids: frozenset[str]) -> None:
    with replacing(path) as partial, path.open("rb") as lines, partial.open("wb") as kept:
        for line in lines:
            with suppress(ValueError):  # A killed run cuts its last line short.
                if orjson.loads(line).get("case_id") not in ids:
                    kept.write(line)


def _destroy_objects(workspace: Workspace, plan: Plan, everywhere: Stores) -> None:
    # Remotes go first: what the cache holds is the proof that their objects are ours.
    for store in (*everywhere.remotes, everywhere.cache):
        if names := plan.stored.ours.get(store):
            if store.remote:
                store.delete_stubs(everywhere.cache.names())
                push(workspace, store.remote)
            store.delete(names)
    if (cache := everywhere.cache.folder) and cache.resolve().is_relative_to(workspace.root):
        for path in cache.rglob("*.tmp"):  # What a killed DVC was copying.
            remove(path)


@contextmanager
def _without_live_runs(workspace: Workspace) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as locks:
        for path in (workspace.local / "runs").glob("*.lock"):
            try:
                locks.enter_context(FileLock(path, blocking=False))
            except Timeout:
                raise CasemillError(
                    f"The run {path.stem} is in progress, and may write the incident again. Wait for it, or stop it."
                ) from None
        yield


def _summary(workspace: Workspace, plan: Plan) -> Erased:
    files = list(map(workspace.relative, plan.files))
    handled = {*files, *(each.name for each in plan.raw_files)}
    named = files_naming(workspace.root, plan.erasure.ids)
    return Erased(
        plan.erasure.incident_id,
        plan.erasure.aliases,
        {each.name: plan.erasure.reissued[each.name] for each in plan.reissues},
        plan.raw_files,
        files,
        {str(store): len(names) for store, names in plan.stored.ours.items()},
        [f"{name} in {store}" for store, names in plan.stored.others.items() for name in sorted(names)],
        [name for name in named if name not in handled and not name.startswith(("data/archive/", "data/versions/"))],
        plan.commits,
    )
