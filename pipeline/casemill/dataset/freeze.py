"""Candidates and their placements to the frozen cases."""

from collections.abc import Iterable, Iterator
from glob import escape
from pathlib import Path

import duckdb
import polars as pl

from casemill_schemas.tables import CASES, PLACEMENTS

ROW_GROUP_BYTES = 32_000_000
PROVENANCE = ("case_id", "occurred_at", "reviewed_at", "eval")


def placed_cases(candidates: Path, placements: Path, scratch: Path) -> Iterator[pl.DataFrame]:
    """The cases in order of id, with their provenance, in parts that depend on the content alone.

    DuckDB sorts on disk what does not fit in memory.
    """
    columns = ", ".join(
        f'{"placement" if name in PLACEMENTS.columns else "candidate"}."{name}"'
        for name in dict.fromkeys([*CASES.columns, *PROVENANCE])
    )
    with duckdb.connect(config={"memory_limit": "1500MB", "temp_directory": str(scratch)}) as connection:
        connection.execute("SET enable_progress_bar = false")
        reader = connection.sql(
            f"SELECT {columns} FROM read_parquet($candidates) candidate "
            "JOIN read_parquet($placements) placement USING (case_id) ORDER BY placement.case_id",
            params={"candidates": escape(str(candidates)), "placements": escape(str(placements))},
        ).to_arrow_reader(4096)
        yield from _in_even_parts(pl.DataFrame(batch) for batch in reader)


def _in_even_parts(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    size = pl.sum_horizontal(pl.col(pl.String).str.len_bytes().cast(pl.Int64))
    waiting: list[pl.DataFrame] = []
    room = ROW_GROUP_BYTES
    for frame in frames:
        while frame.height:
            sizes = frame.select(size.cum_sum()).to_series()
            taken = min(int((sizes < room).sum()) + 1, frame.height)
            waiting.append(frame.head(taken))
            frame, room = frame.slice(taken), room - sizes[taken - 1]
            if room <= 0:
                yield pl.concat(waiting, rechunk=True)
                waiting, room = [], ROW_GROUP_BYTES
    if waiting:
        yield pl.concat(waiting, rechunk=True)


def outcomes(incidents: pl.DataFrame, held: pl.DataFrame, duplicates: pl.DataFrame) -> pl.DataFrame:
    """Each incident's status once the later stages have held or merged its case."""
    hold = held.select("case_id", hold="reason")
    return (
        incidents.join(duplicates, left_on="incident_id", right_on="case_id", how="left")
        .with_columns(case_id=pl.coalesce("duplicate_of", "incident_id"))
        .join(hold, on="case_id", how="left")
        .select(
            "incident_id",
            status=pl.when(pl.col("hold").is_not_null() & (pl.col("status") == "promoted"))
            .then(pl.lit("held"))
            .otherwise("status"),
            reason=pl.when(pl.col("status") == "promoted")
            .then(pl.coalesce("hold", "merged into the equal case " + pl.col("duplicate_of"), "reason"))
            .otherwise("reason"),
        )
        .sort("incident_id")
    )
