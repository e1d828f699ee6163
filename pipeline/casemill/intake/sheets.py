"""CSV files and workbooks as people save them: any delimiter and encoding, with titles and empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from casemill.intake.unusable import MAX_RECORD_MB, Unusable

Row = tuple[int, Sequence[str] | Unusable]

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "cp932"]
_WORD_BEYOND_ASCII = re.compile(rb"[A-Za-z]{0,3}(?:[\x80-\xff].?)+[A-Za-z]{0,3}", re.DOTALL)
_SAMPLE_WORDS = 50
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 30


class Sheet(NamedTuple):
    header: list[str]
    known: int  # how many of its columns the caller knows
    rows: Iterator[Row]  # those below the header, each with its line

    def named_rows(self) -> Iterator[tuple[int, dict[str, Any] | Unusable]]:
        """Rows that are not empty. A column that repeats, as Jira's do, gives a list, unless it is a copy."""
        header, width = self.header, len(self.header)
        repeated = [name for name, count in Counter(header).items() if count > 1]
        if width and not self.known:
            yield 1, dict.fromkeys(header, "")
        for line, cells in self.rows:
            if isinstance(cells, Unusable):
                yield line, cells
            elif "".join(cells[width:]).strip():
                yield line, Unusable("the row has more cells than the header; quote cells that hold the delimiter")
            elif any(map(str.strip, cells)) and cells != header:
                row: dict[str, Any] = dict(zip(header, [*cells, *[""] * (width - len(cells))], strict=False))
                for name in repeated:
                    own = [cell for each, cell in zip(header, cells, strict=False) if each == name]
                    row[name] = own[0] if len(set(own)) == 1 and own[0] else list(filter(None, own))
                yield line, row


def csv_sheet(file: IO[bytes], is_column: Callable[[str], bool]) -> Sheet:
    csv.field_size_limit(MAX_RECORD_MB << 20)
    text = io.TextIOWrapper(file, encoding_of(file), newline="")
    head = list(islice(text, _HEADER_WITHIN_ROWS))
    text.seek(0)
    trials = {each: _sheet(_csv_rows(head, each, spaced=True), is_column) for each in _DELIMITERS}
    delimiter = max(trials, key=lambda each: _fit(trials[each]))
    # Spaces after the delimiter are dropped only if the header has them too.
    spaced = any(
        f"{delimiter} {name}" in "".join(head).replace('"', "") for name in trials[delimiter].header[1:2] if name
    )
    return _sheet(_csv_rows(text, delimiter, spaced), is_column)


def _fit(sheet: Sheet) -> tuple[int, int, int]:
    width = len(sheet.header)
    even = sum(not isinstance(cells, Unusable) and len(cells) == width for _, cells in sheet.rows)
    return sheet.known, even if width > 1 else 0, width


def workbook_sheets(file: IO[bytes], is_column: Callable[[str], bool]) -> list[Sheet]:
    """The visible sheets that have several known columns, or else the likeliest one."""
    import fastexcel

    try:
        book = fastexcel.read_excel(file.read())
        pages = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        sheets = [_sheet(_page_rows(page.to_arrow()), is_column) for page in pages if page.visible == "visible"]
    except fastexcel.FastExcelError:
        raise Unusable("not a workbook that casemill can open; unpack a zip file, or remove a password") from None
    return [sheet for sheet in sheets if sheet.known > 1] or sorted(sheets, key=lambda sheet: -sheet.known)[:1]


def _page_rows(page: Any) -> Iterator[Row]:
    return enumerate(map(list, zip(*(column.fill_null("").to_pylist() for column in page.columns), strict=True)), 1)


def encoding_of(file: IO[bytes]) -> str:
    import chardet

    encoding = chardet.detect(_sample(file), include_encodings=_ENCODINGS)["encoding"]
    file.seek(0)
    if encoding is None:
        raise Unusable("not text, and not a format that casemill reads; export JSON, JSON Lines, CSV, xlsx or Parquet")
    return encoding


def _sample(file: IO[bytes]) -> bytes:
    """The words beyond ASCII, each once. Among ids and English, the detector would overlook a column of 高 and 低."""
    words: dict[bytes, None] = {}
    while len(words) < _SAMPLE_WORDS and (chunk := file.read(1 << 16) + file.readline(1 << 20)):
        if b"\0" in chunk:
            return chunk[: 1 << 16]
        if not chunk.isascii():
            words |= dict.fromkeys(_WORD_BEYOND_ASCII.findall(chunk))
    return b" ".join(words)


def _csv_rows(lines: Iterable[str], delimiter: str, spaced: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    line = 1
    while True:
        with suppress(csv.Error):
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        reason = f"a quote is not closed or not doubled, or a cell has over {MAX_RECORD_MB} MB"
        yield line, Unusable(f"{reason}; the text up to line {reader.line_num} was set aside")
        line = reader.line_num + 1


def _sheet(rows: Iterator[Row], is_column: Callable[[str], bool]) -> Sheet:
    """The header is the row with the most known names, or with none, the first of the fullest."""
    top = list(islice(rows, _HEADER_WITHIN_ROWS))
    names = [
        [] if isinstance(cells, Unusable) else [cell.strip(' \t\xa0\ufeff"') for cell in cells] for _, cells in top
    ]
    known = [len(set(filter(is_column, row))) for row in names]
    scores = known if any(known) else [sum(map(bool, row)) for row in names]
    if not any(scores):
        return Sheet([], 0, chain(top, rows))
    at = scores.index(max(scores))
    return Sheet(names[at], known[at], chain(top[at + 1 :], rows))
