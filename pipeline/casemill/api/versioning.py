"""Archive, release and erase."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from casemill.api.base import Opened
from casemill.store.workspace import Workspace

if TYPE_CHECKING:
    from casemill.versions.archive import Archived, RawFile
    from casemill.versions.diff import Diff
    from casemill.versions.erase.apply import Erased
    from casemill.versions.pipeline import Pipeline
    from casemill.versions.verify import Check
    from casemill_schemas.release import Release


class Versioning(Opened):
    def archive(self, *, purge: bool = False, confirm: Callable[[list["RawFile"]], object] | None = None) -> "Archived":
        """Store the inbox's new records, scrubbed. `purge` then deletes the raw files, unless `confirm` raises."""
        from casemill.versions import archive

        with settled(self._workspace, writes=True) as workspace:
            archived = archive.archive(workspace, _pipeline())
            return archive.purge_inbox(workspace, archived, confirm) if purge else archived

    def release(self, name: str, *, reason: str | None = None) -> "Release":
        """Archive, build, store, commit and tag the dataset. `reason` explains changes that nothing else explains."""
        from casemill.store.journal import settle
        from casemill.store.lock import locked
        from casemill.store.releases import find_release
        from casemill.versions.release import release

        with locked(self._workspace):
            if settle(self._workspace) == name:
                return find_release(self._workspace, name)
            with settled(self._workspace, writes=True) as workspace:
                return release(workspace, name, (reason or "").strip() or None, _pipeline())

    def versions(self) -> list[dict[str, Any]]:
        """A row for each release, oldest first."""
        from casemill.store.journal import journal_path
        from casemill.store.releases import version_rows

        if journal_path(self._workspace).exists():
            with settled(self._workspace):
                pass
        return version_rows(self._workspace)

    def diff(self, old: str, new: str | None = None) -> "Diff":
        """The cases added, changed and retired between two versions, or between one and the current dataset."""
        from casemill.versions.diff import CURRENT, diff

        return diff(self._workspace, old, None if new == CURRENT else new)

    def verify(self, name: str | None = None, *, rebuild: bool = False, remote: bool = False) -> list["Check"]:
        """Check one version, or every version and the archive. Each check says whether it is `ok`."""
        from casemill.versions.verify import verify

        with settled(self._workspace) as workspace:
            return verify(workspace, name, rebuild, remote, _pipeline())

    def erase(self, incident: str, *, reason: str, confirm: Callable[["Erased"], object] | None = None) -> "Erased":
        """Destroy an incident's text everywhere, unless `confirm`, which is shown the plan, raises."""
        from casemill.versions.erase.apply import erase

        with settled(self._workspace, writes=True) as workspace:
            return erase(workspace, incident, reason, _pipeline(), confirm or (lambda _: None))


@contextmanager
def settled(workspace: Workspace, *, writes: bool = False) -> Iterator[Workspace]:
    """Holds the lock, having undone or finished what an interrupted command left."""
    from casemill.store.errors import CasemillError
    from casemill.store.journal import settle, unfinished_erasure
    from casemill.store.lock import locked
    from casemill.store.setup import prepare, record_version

    with locked(workspace):
        if writes:
            if workspace.is_release:
                raise CasemillError("A version's tag is checked out, and it never changes. Run `git switch -` first.")
            record_version(workspace)
        prepare(workspace)
        settle(workspace)
        if erasure := unfinished_erasure(workspace):
            from casemill.versions.erase.apply import finish

            print(f"Finishing the interrupted erase of {erasure['incident_id']}…", file=sys.stderr)
            finish(workspace, _pipeline())
        yield Workspace(workspace.root)


def _pipeline() -> "Pipeline":
    from casemill.stages.table import run_stage
    from casemill.versions.pipeline import Pipeline

    def build_pinned(pinned: Workspace) -> None:
        from casemill.stages import pinned as stages

        stages.build_pinned(pinned)

    return Pipeline(lambda aside: run_stage(aside, "scrub"), build_pinned)
