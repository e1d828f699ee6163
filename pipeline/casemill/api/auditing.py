"""Query and audit."""

from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casemill.api.base import Opened

if TYPE_CHECKING:
    import polars as pl

    from casemill.audit.queries import Result


class Auditing(Opened):
    def sql(self, query: str, version: str | None = None) -> "pl.DataFrame":
        """The result of one SELECT over the workspace's tables. With a `version`, `cases` is that release."""
        from casemill.audit.queries import as_frame

        return as_frame(self._workspace, query, version)

    def sql_rows(self, query: str, version: str | None = None) -> AbstractContextManager["Result"]:
        """Like `sql`, for a result of any size: within `with`, its `columns`, and its `rows` as dicts, one by one."""
        from casemill.audit.queries import as_rows

        return as_rows(self._workspace, query, version)

    def coverage(self, version: str | None = None, *, pair: tuple[str, str] | None = None) -> "pl.DataFrame":
        """A row for each slice with its counts, target and shortfall, or for each combination of two dimensions."""
        from casemill.audit.queries import check_pair, pair_query

        if pair is None:
            return self.sql("FROM coverage", version)
        check_pair(self._workspace, *pair, version)
        return self.sql(pair_query(*pair), version)

    def drift(self, version: str | None = None) -> "pl.DataFrame":
        """Each slice's share of recent incidents and of the dataset."""
        return self.sql("FROM drift", version)

    def leaks(
        self, against: str | PathLike[str], field: str | None = None, *, version: str | None = None
    ) -> list[dict[str, Any]]:
        """The holdout cases whose requests appear in a file of prompts or training data, each with the first row."""
        from casemill.dataset.dedupe.against import holdout_requests, texts_of
        from casemill.dataset.dedupe.appearances import appearances
        from casemill.store.releases import dataset_folder

        workspace = self._workspace
        requests = holdout_requests(dataset_folder(workspace, version) / "cases.parquet")
        others = texts_of(Path(against), field)
        found = appearances([text for _, text in requests], others, workspace.params.dedupe.threshold)
        first = {requests[each.request][0]: each for each in sorted(found, key=lambda each: -each.place)}
        return [
            {"case_id": case_id, "against_row": each.place, "similarity": each.similarity}
            for case_id, each in sorted(first.items())
        ]

    def report(self, out: str | PathLike[str] | None = None) -> Path:
        """Writes the HTML report. The one in data/reports counts ages from the newest date, one at `out` from today."""
        from casemill.audit.report import gather, render
        from casemill.store.files import write_text
        from casemill.store.lock import locked

        workspace = self._workspace
        path = workspace.reports / "report.html" if out is None else Path(out)
        path = path / "report.html" if path.is_dir() else path
        with locked(workspace):
            write_text(path, render(gather(workspace, today=out is not None)))
        return path
