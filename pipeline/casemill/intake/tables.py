"""One column of any table, for the commands that need no workspace."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from casemill.intake.files import json_records, opened, parquet_frames, sheets_of
from casemill.intake.parsing import array_in, object_in, pick, skim, to_text
from casemill.intake.pieces import Record
from casemill.intake.sheets import Sheet
from casemill.intake.unusable import Unusable
from casemill.store.errors import suggest


def read_column(path: Path, field: str) -> Iterator[str]:
    """A text for each row: empty for a missing cell, and JSON for a nested one."""
    with opened(path, str(path)) as (container, file):
        if container == "json":
            yield from _json_column(json_records(file, path), field)
        elif container == "parquet":
            for frame in parquet_frames(file, partial(_column_name, field)):
                yield from map(_cell, frame.to_series().to_list())
        else:
            for sheet in sheets_of(container, file, _is_named(field))[:1]:
                yield from _sheet_column(sheet, field)


def _is_named(field: str) -> Callable[[str], bool]:
    return lambda name: name.strip().casefold() == field.strip().casefold()


def _column_name(field: str, names: Iterable[str]) -> str:
    names = list(names)
    if matches := [field] if field in names else list(filter(_is_named(field), names)):
        return matches[0]
    columns = ", ".join(name[:40] for name in names[:40]) or "none"
    hint = suggest(field, names)
    raise Unusable(f"there is no column {field}. {hint + ' ' if hint.endswith('?') else ''}Its columns: {columns}")


def _cell(value: Any) -> str:
    if type(value) is str:
        return value
    return "" if value is None else to_text(value) if type(value) in (dict, list, bool) else str(value)


def _sheet_column(sheet: Sheet, field: str) -> Iterator[str]:
    at, width = sheet.header.index(_column_name(field, sheet.header)), len(sheet.header)
    for line, cells in sheet.rows:
        if isinstance(cells, Unusable):
            raise Unusable(f"line {line}: {cells}")
        if len(cells) == width:
            yield cells[at]
        elif width == 1:
            # In a list of texts, nobody quotes a comma.
            yield ",".join(cells)
        elif any(cells[width:]):
            raise Unusable(f"line {line} has more cells than the header; quote cells that hold the delimiter")
        elif cells:
            yield cells[at] if at < len(cells) else ""


def _json_column(records: Iterable[Record], field: str) -> Iterator[str]:
    names: dict[str, None] = {}
    name, rows_without = None, 0
    for row in _objects(records):
        if name is None:
            names.update(dict.fromkeys(row))
            if not any(map(_is_named(field), row)):
                rows_without += 1
                continue
            name = _column_name(field, row)
            yield from [""] * rows_without
        yield _cell(pick(row, name))
    if name is None and rows_without:
        _column_name(field, names)


def _objects(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    for record in records:
        try:
            if isinstance(record.value, Unusable):
                raise record.value
            row = skim(record.value)
        except Unusable as error:
            raise Unusable(f"line {record.line}: {error}") from None
        if type(row) is dict:
            yield row
        else:
            yield from map(object_in, array_in(row) or [None])
