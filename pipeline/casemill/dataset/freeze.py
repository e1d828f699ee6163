"""Candidates and their placements to the frozen cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from casemill.store.tables import row_groups
from casemill_schemas.tables import CASES, PLACEMENTS

ROW_GROUP_BYTES = 32_000_000
PROVENANCE = ("case_id", "occurred_at", "reviewed_at", "eval")
_ROW_GROUPS_SORTED_AT_ONCE = 8


def placed_cases(candidates: Path, placements: pl.DataFrame, scratch: Path) -> Iterator[pl.DataFrame]:
    """The cases in order of id, with their provenance, in parts that depend on the content alone."""
    return _in_even_parts(_sorted_on_disk(candidates, placements, scratch))


def _sorted_on_disk(candidates: Path, placements: pl.DataFrame, scratch: Path) -> Iterator[pl.DataFrame]:
    """Deals the rows into ranges of ids, each small enough to sort in memory.

    DuckDB's own sort runs out of memory on rows as wide as conversations.
    """
    ranges = _ranges(candidates)
    unplaced = [name for name in dict.fromkeys([*CASES.columns, *PROVENANCE]) if name not in PLACEMENTS.columns]
    files: defaultdict[int, list[Path]] = defaultdict(list)
    for number, part in enumerate(row_groups(candidates, ["case_id", *unplaced])):
        for (place,), rows in part.group_by(ranges.head(part.height)):
            files[place].append(scratch / f"{place}-{number}.arrow")
            rows.write_ipc(files[place][-1], compression="lz4", compat_level=pl.CompatLevel.oldest())
        ranges = ranges.slice(part.height)
    for place in sorted(files):
        rows = pl.concat(pl.read_ipc(path.read_bytes()) for path in files[place])
        yield rows.join(placements, on="case_id").sort("case_id")


def _ranges(candidates: Path) -> pl.Series:
    """The range of each row. Row groups hold about the same bytes, so a row weighs its share of one."""
    shares = [part.with_columns(share=1 / part.height) for part in row_groups(candidates, ["case_id"])]
    if not shares:
        return pl.Series("range", [], pl.Int64)
    filled = pl.concat(shares).with_row_index().sort("case_id").with_columns(pl.col("share").cum_sum())
    return (filled.sort("index")["share"] // _ROW_GROUPS_SORTED_AT_ONCE).cast(pl.Int64).alias("range")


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
