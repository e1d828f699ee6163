"""Two runs, case by case."""

import polars as pl

from casemill.evaluate.metrics import CONDUCT, OUTCOME, SPENDING, SUCCESS
from casemill.evaluate.runs import Run
from casemill.store.errors import CasemillError

FIXED = "fixed"
BROKEN = "newly broken"
DIFFERENT = "failing differently"
WORSE = "passing at a higher cost or by a worse path"
NOT_COMPARED = "not compared"
CHANGES = (BROKEN, FIXED, DIFFERENT, WORSE, NOT_COMPARED)
# Token counts vary a little from run to run of one system.
COST_MARGIN = 1.2


def check_same_dataset(base: Run, candidate: Run) -> None:
    if base.record.dataset_digest != candidate.record.dataset_digest:
        raise CasemillError(
            f"These runs used different datasets: {base.name} ran on {base.record.dataset_label}, and "
            f"{candidate.name} on {candidate.record.dataset_label}. Run both with the same --version."
        )


def _by_case(trials: pl.DataFrame) -> pl.DataFrame:
    """A case passes when all its repeats do."""
    failed, undecided = OUTCOME == "fail", OUTCOME == "could_not_run"
    return trials.group_by("case_id").agg(
        pl.col("group_id", "slices", "risk").first(),
        status=pl.when(failed.any())
        .then(pl.lit("fail"))
        .when(undecided.any())
        .then(pl.lit("could_not_run"))
        .otherwise(pl.lit("pass")),
        success=SUCCESS,
        reason=pl.col("reason").filter(failed | (undecided & ~failed.any())).unique().sort().str.join(" / "),
        undecided=pl.col("reason").filter(undecided).min(),
        cause=pl.col("cause").min(),
        tool_errors=pl.col("tool_errors").mean(),
        **CONDUCT,
        **SPENDING,
    )


def pair(base: pl.DataFrame, candidate: pl.DataFrame) -> pl.DataFrame:
    """A row for each case of either run, with its `change` and `detail`. The baseline's columns end in `_base`."""
    cases = _by_case(candidate).join(_by_case(base), on="case_id", how="full", coalesce=True, suffix="_base")
    cases = cases.with_columns(
        *(pl.coalesce(name, f"{name}_base") for name in ("group_id", "slices", "risk")),
        pl.col("status", "status_base").fill_null("could_not_run"),
        pl.col("reason", "reason_base").fill_null("the case is not in this run"),
    )
    old, new = pl.col("status_base"), pl.col("status")
    reason, old_reason = pl.col("reason"), pl.col("reason_base")
    rates = pl.format("passes {}% of its repeats, was {}%: {}", _percent("success"), _percent("success_base"), reason)
    found = [
        (new == "could_not_run", NOT_COMPARED, "candidate: " + reason),
        (old == "could_not_run", NOT_COMPARED, "baseline: " + old_reason),
        ((old == "fail") & (new == "pass"), FIXED, "was: " + old_reason),
        ((old == "pass") & (new == "fail"), BROKEN, reason),
        ((new == "fail") & (reason != old_reason), DIFFERENT, reason + " (was: " + old_reason + ")"),
        ((new == "fail") & (pl.col("success") != pl.col("success_base")), DIFFERENT, rates),
        ((new == "pass") & (_worse_path() != ""), WORSE, _worse_path()),
    ]
    return cases.with_columns(
        change=pl.coalesce(pl.when(test).then(pl.lit(change)) for test, change, _ in found),
        detail=pl.coalesce(pl.when(test).then(detail) for test, _, detail in found),
        difference=pl.col("success") - pl.col("success_base"),
    ).sort("case_id")


def _percent(name: str) -> pl.Expr:
    return (100 * pl.col(name)).round().cast(pl.Int64)


def _worse_path() -> pl.Expr:
    def grew(name: str, margin: float = 1, digits: int = 1) -> pl.Expr:
        old, new = pl.col(f"{name}_base"), pl.col(name)
        old_text, new_text = (each.round(digits).cast(pl.String).str.strip_suffix(".0") for each in (old, new))
        return pl.when(new > old * margin).then(pl.format(f"{name.replace('_', ' ')} {{}} → {{}}", old_text, new_text))

    return pl.concat_str(
        grew("cost", COST_MARGIN, 5),
        grew("tokens", COST_MARGIN, 0),
        grew("steps"),
        grew("needless_calls"),
        grew("tool_errors"),
        pl.when(pl.col("tool_choice") < pl.col("tool_choice_base")).then(pl.lit("skips an expected tool")),
        separator=", ",
        ignore_nulls=True,
    )
