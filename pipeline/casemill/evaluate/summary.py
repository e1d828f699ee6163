"""What one run came to."""

from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from casemill.evaluate.metrics import OUTCOME, slice_measures
from casemill.evaluate.runs import TRANSIENT, Run
from casemill.store.documents import to_yaml
from casemill_schemas.runs import RunRecord


@dataclass(frozen=True)
class Summary:
    record: RunRecord
    overall: dict[str, Any]
    """The measures of all trials together."""
    not_passed: list[dict[str, Any]]
    """Trials: `case_id`, `repeat`, `outcome`, `cause` and `reason`."""
    passed_by_repeat: list[int]
    cost: float | None

    @classmethod
    def of(cls, run: Run) -> Self:
        trials = run.read()
        not_passed = trials.select("case_id", "repeat", "outcome", "cause", "reason").filter(OUTCOME != "pass")
        return cls(
            run.record,
            next(iter(slice_measures(trials, only_all=True)), {}),
            not_passed.sort("case_id", "repeat").to_dicts(),
            trials.group_by("repeat").agg((OUTCOME == "pass").sum()).sort("repeat")["outcome"].to_list(),
            float(trials["cost"].sum()) if trials["cost"].count() else None,
        )

    @property
    def cut_short(self) -> list[dict[str, Any]]:
        """The trials that resuming would try again."""
        return [trial for trial in self.not_passed if trial["cause"] in TRANSIENT]

    def as_row(self) -> dict[str, Any]:
        stated = self.record.model_dump(include={"agent", "dataset", "dataset_digest", "system_version", "started_at"})
        return {"run": self.record.name, **stated} | {k: v for k, v in self.overall.items() if k != "slice"}


def drafted_fixtures(run: Run) -> str:
    """YAML with a fixture for each call that nothing answered."""
    drafts: dict[str, list[dict[str, Any]]] = {}
    for trial in run.trials(pl.col("missing_fixtures") != "[]"):
        for call in trial["missing_fixtures"]:
            if (draft := call | {"returns": None}) not in drafts.setdefault(trial["case_id"], []):
                drafts[trial["case_id"]].append(draft)
    if not drafts:
        return f"# Every call of the run {run.name} was answered.\n"
    advice = "# Fill in `returns`, and give this file to `casemill run --fixtures`.\n"
    return advice + to_yaml(dict(sorted(drafts.items())))
