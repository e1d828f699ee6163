"""A run's measures, for all its cases and for each slice."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from casemill.evaluate.statistics import wilson_interval

ALL = "all"
_ROWS_AT_ONCE = 250_000
OUTCOME = pl.col("outcome")
# Outside the judge's sample a trial can fail but not pass, so counting it would lower the rate.
GRADED = (OUTCOME != "could_not_run") & pl.col("cause").is_null()
SUCCESS = (OUTCOME == "pass").filter(GRADED).mean()


def _when_played(value: pl.Expr) -> pl.Expr:
    """Trials that an error cut short have no latency, and would make an agent look cheap."""
    return value.filter(pl.col("latency").is_not_null())


SPENDING = {
    "steps": _when_played(pl.col("steps")).mean(),
    "tokens": _when_played(pl.col("input_tokens") + pl.col("output_tokens")).mean(),
    "cost": _when_played(pl.col("cost")).mean(),
    "latency": pl.col("latency").mean(),
    "latency_p95": pl.col("latency").quantile(0.95, "linear"),
}
CONDUCT = {
    "constraints_kept": pl.col("constraints_kept").mean(),
    "tool_choice": _when_played(pl.col("tool_choice")).mean(),
    "needless_calls": _when_played(pl.col("needless_calls")).mean(),
    "recovery": pl.col("recovered").mean(),
}
SHARES = ("success", "constraints_kept", "tool_choice", "recovery", "consistency")


def by_slice(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each row once under `all`, and once under each of its slices. A part holds whole slices, and fits in memory."""
    names = rows.select(slice=pl.concat_list(pl.lit(ALL), "slices")).with_row_index()
    members = names.lazy().explode("slice").group_by("slice").agg("index").collect()
    parts = members.with_columns(part=pl.col("index").list.len().cum_sum() // _ROWS_AT_ONCE).partition_by("part")
    for slices in parts or [members]:
        part = slices.explode("index")
        yield rows.drop("slices")[part["index"]].with_columns(part["slice"])


def in_slice_order(parts: Iterable[pl.DataFrame]) -> list[dict[str, Any]]:
    return pl.concat(parts).sort(pl.col("slice") != ALL, "slice").to_dicts()


def effective_units(size: pl.Expr) -> pl.Expr:
    """Kish's count: the number of groups where they are equally large, and fewer where they are not."""
    return size.sum().cast(pl.Float64) ** 2 / (size.cast(pl.Float64) ** 2).sum()


def slice_measures(trials: pl.DataFrame, *, only_all: bool = False) -> list[dict[str, Any]]:
    graded = GRADED.sum().over("case_id")
    passes = (GRADED & (OUTCOME == "pass")).sum().over("case_id")
    trials = trials.drop("reason").with_columns(consistent=pl.when(graded > 1).then((passes == 0) | (passes == graded)))
    parts = [trials.with_columns(slice=pl.lit(ALL))] if only_all else by_slice(trials)
    rows = in_slice_order(map(_measures, parts))
    for row in rows:
        units = row.pop("units")
        row["success_low"], row["success_high"] = (
            (None, None) if row["success"] is None else wilson_interval(row["success"], units)
        )
        row["failures_by_layer"] = dict(sorted((each["failure_layer"], each["count"]) for each in row.pop("layers")))
    return rows


def _measures(sliced: pl.DataFrame) -> pl.DataFrame:
    return sliced.group_by("slice").agg(
        cases=pl.col("case_id").n_unique(),
        trials=pl.len(),
        passed=(OUTCOME == "pass").sum(),
        failed=(OUTCOME == "fail").sum(),
        could_not_run=(OUTCOME == "could_not_run").sum(),
        success=SUCCESS,
        consistency=pl.col("consistent").mean(),
        **CONDUCT,
        **SPENDING,
        units=effective_units(pl.col("group_id").filter(GRADED).unique_counts()),
        layers=pl.col("failure_layer").fill_null("unlabelled").filter(OUTCOME == "fail").value_counts(),
    )


def shown(name: str, value: Any) -> str:
    """A measure as people read it."""
    if value is None:
        return "-"
    if isinstance(value, dict):
        return ", ".join(f"{key} {count}" for key, count in value.items()) or "-"
    if isinstance(value, str | int):
        return str(value)
    if name in SHARES:
        return f"{value:.1%}"
    formats = {"cost": "${:.4f}", "latency": "{:.3f} s", "latency_p95": "{:.3f} s", "tokens": "{:,.0f}"}
    return formats.get(name, "{:.2f}").format(value)
