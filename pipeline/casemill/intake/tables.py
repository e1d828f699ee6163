"""Any table, read one column at a time."""

import csv
from collections.abc import Iterator
from pathlib import Path

import orjson

from casemill.store.spreadsheet import cell_text


def read_column(path: Path, field: str) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file) if path.suffix == ".csv" else map(orjson.loads, file):
            yield cell_text(row.get(field))
