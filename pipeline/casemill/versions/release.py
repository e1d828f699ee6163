"""Releasing the dataset under a name that never changes content."""

import re
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from casemill.dataset.ledger import release_ledger
from casemill.store.batches import archived, content_name
from casemill.store.cache import passing_results
from casemill.store.commits import check_can_commit
from casemill.store.dvc import md5_of, pull_missing, repro, track
from casemill.store.errors import CasemillError
from casemill.store.files import read_json
from casemill.store.git import git
from casemill.store.journal import adding, remove
from casemill.store.releases import all_releases, released
from casemill.store.tables import write_table
from casemill.store.workspace import Workspace
from casemill.versions import archive, pins, publish
from casemill.versions.diff import CURRENT
from casemill.versions.history import HISTORY_FILE, count_changes
from casemill.versions.pipeline import Pipeline, scratch_folder
from casemill.versions.reasons import history_of
from casemill.versions.verify import check_stored
from casemill_schemas.release import Release

# The libraries whose behaviour can reach a case's content.
_TOOLS = ("duckdb", "numpy", "polars", "pyarrow", "pydantic")
_NAME = re.compile(
    r"(?!.*\.\.)(?!.*\.(?:dvc|json|md|lock)$)[a-z0-9](?:[a-z0-9._-]{0,78}[a-z0-9])?", re.IGNORECASE | re.ASCII
)


def release(workspace: Workspace, name: str, reason: str | None, pipeline: Pipeline) -> Release:
    """The dataset is built from the pinned inputs alone, so what is released is known to rebuild."""
    releaser = check_can_commit(workspace)
    _check_name(workspace, name)
    earlier = released(workspace)
    parent = earlier[-1] if earlier else None
    pull_missing(workspace, [*archive.tracked(workspace, "*"), *(workspace.versions / each.name for each in earlier)])
    with scratch_folder(workspace) as scratch:
        if parent:
            check_stored(workspace, parent, scratch)
        pending = archive.scrub_inbox(workspace, pipeline, scratch)
        inputs = _inputs(workspace, pending, scratch)
        pinned = pins.lay_out(scratch / "pinned", inputs)
        # The pinned build trusts no cache, and spares the branch's build below from judging each incident again.
        with passing_results(pinned, workspace):
            pipeline.build_pinned(pinned)
        history = history_of(workspace, pinned, parent, releaser, reason)
        write_table(pinned.dataset / HISTORY_FILE, history)
        manifest = Release(
            **read_json(pinned.dataset / "manifest.json"),
            name=name,
            number=parent.number + 1 if parent else 1,
            parent=parent.name if parent else None,
            released_at=now(),
            released_by=releaser,
            reason=reason,
            inputs={each: md5_of(path) for each, path in inputs.items()},
            files={},
            params=pinned.params.model_dump(mode="json", exclude={"workers"}),
            tools={tool: version(tool) for tool in _TOOLS},
            changes=count_changes(history),
        )
        manifest = publish.seal(pinned.dataset, manifest)
        files = inputs | _ledger(pinned, scratch)

        folder = workspace.versions / name
        remove(folder)  # It has no pointer, so another branch left it here.
        paths = [
            *archive.with_pointers(workspace.archive / each for each in files),
            *publish.version_paths(workspace, name),
        ]
        with adding(workspace, paths, tag=name):
            pinned.dataset.rename(folder)
            track(workspace, [*archive.put(workspace, files), folder])
            publish.announce(workspace, name)
            remove(scratch)
            # The commit holds a dvc.lock that is up to date, or the next `dvc repro` would dirty it.
            repro(workspace)
            publish.commit_and_tag(workspace, f"Release {name}\n\n{reason or ''}".strip(), [manifest])
    archive.note_archived(workspace, pending)
    return manifest


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def used_names(workspace: Workspace) -> set[str]:
    """In lower case, as some file systems know no other. A branch's name would make `git checkout` ambiguous."""
    refs = git(workspace.root, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags", "refs/heads").splitlines()
    refs.append(git(workspace.root, "branch", "--show-current"))
    names = [*(ref.partition("/")[0] for ref in refs), *(each.name for each in all_releases(workspace))]
    return {each.lower() for each in (*names, CURRENT, "HEAD")}


def _check_name(workspace: Workspace, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise CasemillError(
            f"{name!r} cannot name a version, which is also a git tag and a folder. Use up to 80 letters, digits, "
            "dots, dashes and underscores, such as v1 or 2025-03.1."
        )
    if name.lower() in used_names(workspace):
        raise CasemillError(
            f"The name {name} is already used by a version, a git tag or a branch, and a released name never "
            "changes content. Choose another."
        )


def _inputs(workspace: Workspace, pending: archive.Pending, scratch: Path) -> dict[str, Path]:
    inputs = {path.name: path for prefix in ("batch", "placements") for path in archived(workspace, prefix)}
    if pending.batch:
        inputs[content_name("batch", pending.batch)] = pending.batch
    return inputs | pins.snapshots(workspace, scratch)


def _ledger(pinned: Workspace, scratch: Path) -> dict[str, Path]:
    ledger, path = release_ledger(pinned), scratch / "placements.parquet"
    write_table(path, ledger)
    return {content_name("placements", path): path} if ledger.height else {}
