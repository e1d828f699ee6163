"""A file's records, whatever holds them. The content decides, not the extension."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, cast

import msgspec

from casemill.intake.lines import Lines, read_lines
from casemill.intake.parsing import encode, parse
from casemill.intake.pieces import Record
from casemill.intake.sheets import Sheet, csv_sheet, workbook_sheets
from casemill.intake.unusable import MAX_DOCUMENT_MB, MAX_RECORD_BYTES, Unusable, too_large
from casemill.store.errors import CasemillError

Container = Literal["json", "csv", "workbook", "parquet"]

_HEAD_BYTES = 1 << 16
_OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[\[\]{"]|$))')
_OPENS_REMARK = re.compile(r"(?:\s*+(?://|#|```).*\n)+")
_OPENS_DOCUMENT = re.compile(rb"\s*(?:\[|\{\s*\n)")
_LINES_SUFFIXES = {".jsonl", ".ndjson"}
_split_values = msgspec.json.Decoder(msgspec.Raw).decode_lines
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


@contextmanager
def opened(path: Path, name: str) -> Iterator[tuple[Container, IO[bytes]]]:
    """The file without its compression. A fault of the file as a whole stops the command."""
    try:
        with path.open("rb", buffering=1 << 20) as raw:
            file = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if _head(raw).startswith(b"\x1f\x8b") else raw
            yield _container(_head(file), path), file
    except Unusable as error:
        raise CasemillError(f"{name}: {error}.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise CasemillError(f"{name}: the compressed file is cut short or damaged. Download it again.") from None
    except UnicodeError:
        raise CasemillError(f"{name}: the text is damaged or mixes encodings. Save it again as UTF-8.") from None
    except OSError as error:
        raise CasemillError(f"{name} cannot be read: {error.strerror}.") from None


@contextmanager
def opened_records(path: Path, name: str, is_column: Callable[[str], bool]) -> Iterator[Iterable[Record]]:
    with opened(path, name) as (container, file):
        if container == "json":
            yield json_records(file, path)
        elif container == "parquet":
            rows = (row for frame in parquet_frames(file) for row in frame.iter_rows(named=True))
            yield (Record(line, encode(row)) for line, row in enumerate(rows, 1))
        else:
            sheets = sheets_of(container, file, is_column)
            yield (Record(line, row) for sheet in sheets for line, row in sheet.named_rows())


def read_records(path: Path, name: str, is_column: Callable[[str], bool]) -> Iterator[Record]:
    with opened_records(path, name, is_column) as records:
        yield from records


def sheets_of(container: Container, file: IO[bytes], is_column: Callable[[str], bool]) -> list[Sheet]:
    return workbook_sheets(file, is_column) if container == "workbook" else [csv_sheet(file, is_column)]


def parquet_frames(file: IO[bytes], choose: Callable[[list[str]], str] | None = None) -> Iterator[Any]:
    """Polars frames of all columns, or of the one that `choose` picks from their names."""
    import polars as pl
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(io.BytesIO(file.read()) if isinstance(file, gzip.GzipFile) else file)
        columns = [choose(table.schema_arrow.names)] if choose else None
        yield from map(pl.from_arrow, table.iter_batches(65_536 if choose else 512, columns=columns))
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError):
        raise Unusable("the Parquet file is cut short or damaged; download it again") from None


def json_records(file: IO[bytes], path: Path) -> Iterable[Record]:
    """The lines of a JSON Lines file, or the items of one array, or one object."""
    encoding = json.detect_encoding(_head(file))
    if not encoding.startswith("utf-8"):
        file = io.BytesIO(_document(file).decode(encoding).encode())
    start = len("\ufeff".encode()) if encoding == "utf-8-sig" else 0
    file.seek(start)
    head = _head(file)
    is_lines = not _OPENS_DOCUMENT.match(head) and (_LINES_SUFFIXES & set(path.suffixes) or _has_lines(file))
    if isinstance(file, io.BufferedReader):
        return Lines(path, start, path.stat().st_size) if is_lines else _items(_document(file), start)
    records = read_lines(file, start) if is_lines else _items(_document(file), start)
    return (Record(record.line, record.value) for record in records)


def _head(file: IO[bytes]) -> bytes:
    start = file.tell()
    head = file.read(_HEAD_BYTES)
    file.seek(start)
    return head


def _container(head: bytes, path: Path) -> Container:
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    text = head.decode(json.detect_encoding(head), "ignore")
    is_json = _OPENS_JSON.match(text) or head.count(b'\n{"') > head.count(b'""')
    if is_json or (_LINES_SUFFIXES & set(path.suffixes) and b"{" in head):
        return "json"
    if (remark := _OPENS_REMARK.match(text)) and _OPENS_JSON.match(text, remark.end()):
        raise Unusable("a comment or a Markdown fence stands before the JSON; remove it")
    return "csv"


def _has_lines(file: IO[bytes]) -> bool:
    """Whether an object opens the next line too, which it never does inside one document."""
    start = file.tell()
    first = file.readline(MAX_RECORD_BYTES)
    rest = _head(file).lstrip(b"\r\n")
    file.seek(start)
    return not first.rstrip().endswith(b"[") and (rest.startswith(b"{") or b'}\n{"' in rest.replace(b"\r", b""))


def _document(file: IO[bytes]) -> bytes:
    chunks = []
    while chunk := file.read(1 << 20):
        chunks.append(chunk)
        if len(chunks) > MAX_DOCUMENT_MB:
            raise Unusable(f"a JSON document may have {MAX_DOCUMENT_MB} MB; export JSON Lines, which have no limit")
    return b"".join(chunks)


def _items(data: bytes, start: int) -> Iterator[Record]:
    try:
        values = _split_values(data)
    except (ValueError, RecursionError):
        value = parse(data)
        yield from (
            Record(line, encode(item)) for line, item in enumerate(value if type(value) is list else [value], 1)
        )
        return
    # In a document of one line, an item's number says more.
    line, position, is_one_line = 1, 0, data.find(b"\n", 0, -2) < 0
    for value in values:
        is_array = memoryview(value)[0] == ord("[")
        for item in map(bytes, _split_array(value) if is_array else [value]):
            found = data.index(item[:64], position)
            line += data.count(b"\n", position, found)
            yield Record(line, too_large() if is_array and len(item) > MAX_RECORD_BYTES else item, start + found)
            line += item.count(b"\n") + is_one_line
            position = found + len(item)
