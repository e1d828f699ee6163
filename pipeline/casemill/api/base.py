"""What every part of the API shares. Methods import what they need, so that `import casemill` stays quick."""

from os import PathLike
from pathlib import Path

from casemill.store.workspace import Workspace


class Opened:
    def __init__(self, path: str | PathLike[str] = ".") -> None:
        self.root = Workspace.find(Path(path)).root

    @property
    def _workspace(self) -> Workspace:
        """A fresh view, so that a long-lived object sees edited settings."""
        return Workspace(self.root)
