"""Migrate old evals, and export."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from casemill.api.base import Opened

if TYPE_CHECKING:
    from casemill.export.targets import Export
    from casemill.migrate.migration import Migration


class Moving(Opened):
    def migrate(self, path: str | PathLike[str]) -> "Migration":
        """Copy old OpenAI Evals into data/legacy, draft migrate.yaml, and say what the next build makes of them."""
        from casemill.migrate.migration import migrate
        from casemill.store.lock import locked

        workspace = self._workspace

        def known_tools() -> dict[str, dict[str, object]]:
            from casemill.dataset.authored import read_authored
            from casemill.migrate.suggest import known_tools

            return known_tools(workspace, [each.case for each in read_authored(workspace).cases])

        with locked(workspace):
            return migrate(workspace, Path(path), known_tools)

    def export(
        self,
        to: str,
        out: str | PathLike[str],
        *,
        version: str | None = None,
        split: str = "dev",
        suite: str | None = None,
        slices: Sequence[str] = (),
    ) -> "Export":
        """Write cases as jsonl, or for inspect, promptfoo, langfuse or huggingface. `split` may be `all`."""
        from casemill.export.targets import export
        from casemill.store.lock import locked

        workspace = self._workspace
        with locked(workspace):
            return export(workspace, to, Path(out), version, split, suite, slices)
