"""Which groups make up the holdout."""

from importlib.resources import files

import polars as pl

from casemill.dataset.split.balance import Members, balanced
from casemill.store.catalog import sandbox


def assign_splits(cases: pl.DataFrame, share: float) -> pl.DataFrame:
    """The cases with a `split` each. A group that has one already keeps it."""
    placed = cases.select("group_id", "split", "smoke", "source", "risk", "slices")
    with sandbox({"placed": lambda: placed}, ["placed"]) as connection:
        connection.execute(_sql("draw"), {"share": share})
        drawn = connection.sql("FROM drawn ORDER BY number").pl()
        members = connection.sql(_sql("members")).pl()
    in_holdout = balanced(
        drawn["in_holdout"].to_numpy(), drawn["movable"].to_numpy(), Members(*map(pl.Series.to_numpy, members)), share
    )
    splits = drawn.select(
        "group_id", split=pl.when(pl.Series(in_holdout)).then(pl.lit("holdout")).otherwise(pl.lit("dev"))
    )
    return cases.drop("split").join(splits, on="group_id", maintain_order="left")


def _sql(name: str) -> str:
    return files(__package__).joinpath(f"{name}.sql").read_text(encoding="utf-8")
