"""Each version's `history.parquet`: its cases and those that it retired, with who changed them and why."""

import polars as pl

from casemill.store.releases import dataset_folder, released
from casemill.store.workspace import Workspace

HISTORY_FILE = "history.parquet"
HISTORY = pl.Schema(
    {
        "case_id": pl.String(),
        "change": pl.String(),  # added, changed, unchanged or retired
        "fields": pl.List(pl.String),
        "author": pl.String(),
        "reason": pl.String(),
        "split": pl.String(),
        "digest": pl.String(),
        "file": pl.String(),
        "eval": pl.String(),
    }
)


def read_history(workspace: Workspace, version: str) -> pl.LazyFrame:
    return pl.scan_parquet(dataset_folder(workspace, version) / HISTORY_FILE, glob=False)


def members(workspace: Workspace, version: str) -> pl.LazyFrame:
    return read_history(workspace, version).filter(pl.col("change") != "retired")


def case_history(workspace: Workspace) -> pl.DataFrame:
    """One row for each case in each release that stands."""
    parts = [
        members(workspace, each.name).select(pl.lit(each.name).alias("version"), pl.all())
        for each in released(workspace)
    ]
    return pl.concat([pl.LazyFrame(schema={"version": pl.String(), **HISTORY}), *parts]).collect()


def count_changes(cases: pl.DataFrame) -> dict[str, int]:
    return {change: int((cases["change"] == change).sum()) for change in ("added", "changed", "retired")}
