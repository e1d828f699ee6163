"""Set up and build."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casemill.api.base import Opened

if TYPE_CHECKING:
    from casemill.api import Project
    from casemill.curate.status import Status


class Building(Opened):
    def build(self, *, force: bool = False) -> dict[str, Any]:
        """Run `dvc repro` from casemill's own environment, and return the dataset's manifest."""
        from casemill.api.versioning import settled
        from casemill.store.dvc import repro
        from casemill.store.files import read_json

        with settled(self._workspace, writes=not self._workspace.is_release) as workspace:
            if not workspace.is_release:
                workspace.params  # noqa: B018  A fault in params.yaml reads better from us than from DVC.
            repro(workspace, *(["--force"] if force else []))
        return read_json(workspace.dataset / "manifest.json")

    def status(self) -> "Status":
        """What the dataset holds, what waits for a person, and the next step."""
        from casemill.curate.status import status

        return status(self._workspace)

    def tools(self, *, draft: bool = False) -> list[dict[str, Any]]:
        """The tools that incidents show, and whether each writes. `draft` adds the unlisted ones to data/tools.yaml."""
        from casemill.dataset import tool_draft
        from casemill.grading.tool_kinds import writes
        from casemill.store.documents import add_entries
        from casemill.store.lock import locked
        from casemill.store.tables import row_groups

        workspace = self._workspace
        seen = tool_draft.tools_seen(
            row_groups(workspace.built(workspace.table("validate", "incidents")), ["tools", "tools_used"])
        )
        if draft:
            with locked(workspace):
                add_entries(workspace.data / "tools.yaml", "tools", tool_draft.draft(seen, workspace.tools))
        known = self._workspace.tools
        return [
            {"tool": name, "writes": writes(name, known), "listed": name in known.tools}
            for name in sorted(seen | known.tools.keys())
        ]


def init(path: str | PathLike[str], *, sample: bool = False) -> "Project":
    """Make a workspace: an empty one, or one that holds the synthetic sample."""
    from casemill.api import Project
    from casemill.store.setup import create_workspace

    return Project(create_workspace(Path(path), sample).root)
