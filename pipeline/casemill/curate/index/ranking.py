"""Which incidents are most worth a curator's time."""

import polars as pl

RISK_POINTS = {"high": 6, "medium": 2, "low": 0}
UNKNOWN_RISK_POINTS = 1
MOST_SIGNAL_POINTS = 3
THIN_SLICE_POINTS = 2
MOST_SIZE_POINTS = 3
COVERED_POINTS = -3


def ranked(incidents: pl.DataFrame) -> pl.DataFrame:
    """Best group first and its best incident first, with `rank` and the ranks at which its group starts and ends."""
    own = (
        pl.col("risk").replace_strict(RISK_POINTS, default=UNKNOWN_RISK_POINTS)
        + pl.col("signals").list.len().clip(upper_bound=MOST_SIGNAL_POINTS).cast(pl.Int64)
        + (pl.col("thin").list.len() > 0) * THIN_SLICE_POINTS
    )
    waits = pl.col("status") == "pending"
    groups = (
        incidents.with_columns(points=own)
        .group_by("group_id")
        .agg(
            group_points=pl.coalesce(pl.col("points").filter(waits).max(), pl.col("points").max())
            + waits.sum().clip(lower_bound=1).log(2).clip(upper_bound=MOST_SIZE_POINTS)
            + (pl.col("status") == "promoted").any() * COVERED_POINTS,
            size=waits.sum(),
        )
    )
    order = {"group_points": True, "size": True, "group_id": False, "points": True, "incident_id": False}
    return (
        incidents.with_columns(points=own)
        .join(groups, on="group_id")
        .sort(list(order), descending=list(order.values()))
        .with_row_index("rank", 1)
        .with_columns(
            group_start=pl.col("rank").min().over("group_id"), group_end=pl.col("rank").max().over("group_id")
        )
    )
