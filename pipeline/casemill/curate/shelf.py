"""Single rows of the heavy Parquet tables."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


class Shelf:
    """Holds the file's layout and the row group read last, but not the file, which a build may replace."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._layout = pq.read_metadata(path)
        sizes = (self._layout.row_group(group).num_rows for group in range(self._layout.num_row_groups))
        self._starts = list(accumulate(sizes, initial=0))
        self._row_group = lru_cache(maxsize=1)(self._read)
        self._case_ids: pa.Array | None = None

    def row(self, position: int) -> dict[str, Any]:
        group = bisect_right(self._starts, position) - 1
        return self._row_group(group).slice(position - self._starts[group], 1).to_pylist()[0]

    def case(self, case_id: str) -> dict[str, Any] | None:
        if self._case_ids is None:
            with self._open() as file:
                self._case_ids = file.read(["case_id"])["case_id"].combine_chunks()
        position = self._case_ids.index(case_id).as_py()
        return None if position < 0 else self.row(position)

    def _read(self, group: int) -> pa.Table:
        with self._open() as file:
            return file.read_row_group(group, use_threads=False)

    def _open(self) -> pq.ParquetFile:
        return pq.ParquetFile(self._path, metadata=self._layout)


def shelf(path: Path) -> Shelf:
    facts = path.stat()
    return _shelf(path, facts.st_ino, facts.st_size, facts.st_mtime_ns)


@lru_cache(maxsize=8)
def _shelf(path: Path, *_stamp: int) -> Shelf:
    return Shelf(path)
