"""The incidents that were erased, and must not come back."""

from pathlib import Path
from typing import TYPE_CHECKING

from casemill.store.canonical import fingerprint
from casemill.store.workspace import Workspace

if TYPE_CHECKING:
    from casemill_schemas.release import Erasure


def erasure_path(workspace: Workspace, incident_id: str) -> Path:
    return workspace.archive / f"erased-{fingerprint(incident_id)[:16]}.yaml"


def erasures(workspace: Workspace) -> list["Erasure"]:
    paths = sorted(workspace.archive.glob("erased-*.yaml"))
    if not paths:
        return []

    from casemill.store.documents import load
    from casemill_schemas.release import Erasure

    return [load(path, Erasure, workspace.relative(path)) for path in paths]


def erased_ids(workspace: Workspace) -> frozenset[str]:
    """Scrubbed ids and aliases."""
    return frozenset(name for each in erasures(workspace) for name in each.ids)
