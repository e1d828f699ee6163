"""Parquet tables, checked at stage borders and written the same way on any number of threads."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from casemill.store.errors import CasemillError
from casemill.store.files import replacing

if TYPE_CHECKING:
    from pandera.polars import DataFrameSchema

_COMPACT = {"compression": "zstd"}
# Without the stored schema, readers get plain strings rather than views.
_QUICK = {"compression": "lz4", "write_statistics": False, "dictionary_pagesize_limit": 1 << 16, "store_schema": False}


def dtypes(contract: "DataFrameSchema") -> dict[str, pl.DataType]:
    return {name: column.dtype.type for name, column in contract.columns.items()}


def frame(rows: Iterable[Mapping[str, Any]], contract: "DataFrameSchema") -> pl.DataFrame:
    """Rows as a frame with the contract's columns. A missing key is null."""
    # Arrow builds columns of lists several times as fast as Polars does.
    return pl.DataFrame(pa.Table.from_pylist(list(rows), _to_arrow(pl.DataFrame(schema=dtypes(contract))).schema))


def checked(table: pl.DataFrame, contract: "DataFrameSchema") -> pl.DataFrame:
    """The table in the contract's column order. The error names columns and checks, never values."""
    from pandera.errors import SchemaErrors

    try:
        return contract.validate(table, lazy=True).select(list(contract.columns))
    except SchemaErrors as errors:
        broken = errors.failure_cases.group_by("column", "check", maintain_order=True).len().rows()
        details = "; ".join(f"{column} fails {check} in {count} row(s)" for column, check, count in broken)
        raise CasemillError(f"The {contract.name} table breaks its contract: {details}.") from None


@contextmanager
def table_writer(
    path: Path, schema: Mapping[str, Any], row_group_bytes: int | None = None, *, queried: bool = True
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """A function that appends one row group, or several of about that size. The file replaces `path` at the end.

    A table that is never `queried`, only read through by later stages, is written with less work.
    """
    to_arrow, options = (_to_arrow, _COMPACT) if queried else (_as_views, _QUICK)
    arrow_schema = to_arrow(pl.DataFrame(schema=schema)).schema
    with (
        replacing(path) as partial,
        pq.ParquetWriter(partial, arrow_schema, write_batch_size=256, **options) as writer,
        ThreadPoolExecutor(1) as background,
    ):
        writing: list[Future[None]] = []

        def write(part: pl.DataFrame) -> None:
            table = to_arrow(part.select(list(schema)))
            groups = 1 + table.nbytes // row_group_bytes if row_group_bytes else 1
            writer.write_table(table, row_group_size=math.ceil(part.height / groups))

        def append(part: pl.DataFrame) -> None:
            # One part is compressed while the caller makes the next.
            if writing:
                writing.pop().result()
            if part.height:
                writing.append(background.submit(write, part))

        yield append
        append(pl.DataFrame())


def write_table(path: Path, table: pl.DataFrame, contract: "DataFrameSchema | None" = None) -> None:
    """The caller sorts the rows."""
    if contract is not None:
        table = checked(table, contract)
    with table_writer(path, table.schema) as append:
        for part in table.iter_slices(100_000):
            append(part)


def read_table(path: Path, columns: Sequence[str] | None = None) -> pl.DataFrame:
    # A workspace's path may hold brackets.
    return pl.read_parquet(path, columns=None if columns is None else list(columns), glob=False)


def row_groups(path: Path, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
    """A file too large for memory, part by part."""
    with pq.ParquetFile(path) as file:
        for index in range(file.num_row_groups):
            yield pl.DataFrame(file.read_row_group(index, columns=columns))


def _to_arrow(table: pl.DataFrame) -> pa.Table:
    # Parquet bytes depend on how a table is chunked in memory.
    return table.to_arrow(compat_level=pl.CompatLevel.oldest()).combine_chunks()


def _as_views(table: pl.DataFrame) -> pa.Table:
    return table.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
