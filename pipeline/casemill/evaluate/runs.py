"""A run on disk: `run.json`, `results.parquet` and, until it is finished, `journal.jsonl`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import orjson
import polars as pl
from pydantic import ValidationError

from casemill.store.errors import CasemillError, suggest
from casemill.store.tables import row_groups
from casemill.store.workspace import Workspace
from casemill_schemas.runs import RESULTS, RunRecord

JSON_COLUMNS = ("messages", "timings", "tools", "state", "verdicts", "judgements", "missing_fixtures")
_UNMEASURED = ("run", "dataset_digest", "system_version", "expected_outcome", "started_at", "now", "start")
NARROW_COLUMNS = [name for name in RESULTS if name not in (*JSON_COLUMNS, *_UNMEASURED)]
# Causes that say nothing of the agent or the case, so that another attempt may end otherwise.
TRANSIENT = ("infrastructure", "timeout", "crash", "sandbox", "not_run")


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def named(cls, workspace: Workspace, name: str) -> Self:
        if not re.fullmatch(r"\w[\w.+-]{0,79}", name):
            raise CasemillError("A run's name is up to 80 letters, digits, dots, dashes and underscores.")
        return cls(workspace.runs / name)

    @classmethod
    def finished(cls, workspace: Workspace, name: str) -> Self:
        run = cls.named(workspace, name)
        if not run.record_file.is_file():
            raise CasemillError(f"There is no run called {name}. {suggest(name, _run_names(workspace))}")
        if not run.is_finished:
            raise CasemillError(f"The run {name} is unfinished. Repeat its `casemill run` command to resume it.")
        return run

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def record_file(self) -> Path:
        return self.folder / "run.json"

    @property
    def results_file(self) -> Path:
        return self.folder / "results.parquet"

    @property
    def journal_file(self) -> Path:
        return self.folder / "journal.jsonl"

    @property
    def is_finished(self) -> bool:
        return self.results_file.is_file() and not self.journal_file.exists()

    @cached_property
    def record(self) -> RunRecord:
        try:
            return RunRecord.model_validate_json(self.record_file.read_bytes())
        except ValidationError:
            raise CasemillError(f"The run.json of {self.name} is damaged. Run it again with --overwrite.") from None

    def read(self, columns: Sequence[str] = NARROW_COLUMNS, where: pl.Expr | None = None) -> pl.DataFrame:
        """In no particular order."""
        try:
            rows = pl.scan_parquet(self.results_file, glob=False).filter(True if where is None else where)
            return rows.select(columns).collect()
        except pl.exceptions.PolarsError:
            raise CasemillError(f"The results of {self.name} are damaged. Run it again with --overwrite.") from None

    def trials(self, where: pl.Expr | None = None) -> Iterator[dict[str, Any]]:
        """Whole rows with their JSON parsed, one row group in memory at a time."""
        for part in row_groups(self.results_file):
            for row in part.filter(True if where is None else where).iter_rows(named=True):
                yield row | {name: orjson.loads(row[name]) for name in JSON_COLUMNS}

    def trial(self, case_id: str, repeat: int | None = None) -> dict[str, Any]:
        """Without `repeat`, the first that failed, else the first that could not run, else the first."""
        trials = list(self.trials(pl.col("case_id") == case_id))
        if not trials:
            known = self.read(["case_id"])["case_id"].unique()
            raise CasemillError(f"The run {self.name} has no case {case_id}. {suggest(case_id, known)}")
        if not (chosen := [each for each in trials if repeat in (None, each["repeat"])]):
            raise CasemillError(f"The run {self.name} has repeats 1 to {len(trials)} of {case_id}.")
        return min(chosen, key=lambda each: (("fail", "could_not_run", "pass").index(each["outcome"]), each["repeat"]))


def finished_runs(workspace: Workspace) -> list[Run]:
    """Oldest first."""
    runs = (Run(workspace.runs / name) for name in _run_names(workspace))
    return sorted((run for run in runs if run.is_finished), key=lambda run: run.record.started_at)


def _run_names(workspace: Workspace) -> list[str]:
    return sorted(path.parent.name for path in workspace.runs.glob("*/run.json"))
