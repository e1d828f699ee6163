"""Some columns of a large table, in parts that fit in memory and are worth a query."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from casemill.store.tables import read_table, row_groups

PART_BYTES = 30_000_000


def parts(path: Path, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """At least one part, so that an empty table still gives its columns."""
    gathered: list[pl.DataFrame] = []
    size = 0.0
    for group in row_groups(path, columns):
        if size >= PART_BYTES:
            yield pl.concat(gathered, rechunk=True)
            gathered, size = [], 0
        gathered.append(group)
        size += group.estimated_size()
    yield pl.concat(gathered, rechunk=True) if gathered else read_table(path, columns)
