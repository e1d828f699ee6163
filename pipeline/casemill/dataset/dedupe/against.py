"""The two sides of a search for leaks: the holdout's requests, and the texts of a file."""

import re
from collections.abc import Iterator
from pathlib import Path

import orjson
import polars as pl

from casemill.intake.tables import read_column
from casemill.store.errors import CasemillError
from casemill.store.tables import row_groups

MOST_LINES = 100
_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_NOT_TEXT = (".parquet", ".xlsx", ".xls", ".ods", ".gz", ".zip", ".docx", ".pdf")


def holdout_requests(cases: Path) -> list[tuple[str, str]]:
    """Case ids with their telling user messages: those at least half as long as the case's longest."""
    requests = []
    for part in row_groups(cases, ["case_id", "split", "messages", "follow_ups"]):
        for case_id, _, spelt, follow_ups in part.filter(pl.col("split") == "holdout").iter_rows():
            messages = orjson.loads(spelt)
            asked = [each for each in messages if each["role"] == "user"] or messages[-1:]
            texts = [each.get("content") or "" for each in asked] + follow_ups
            longest = max(map(len, texts))
            requests += [(case_id, text) for text in texts if 2 * len(text) >= longest]
    return requests


def texts_of(path: Path, field: str | None) -> Iterator[tuple[int, str]]:
    """Each row's number and text. Without a field, the rows are the file's lines, and JSON gives all its strings."""
    if field is not None:
        return enumerate(read_column(path, field))
    if path.suffix.lower() in _NOT_TEXT:
        raise CasemillError(f"{path} is not a text file. If it is a table, name the column to search with --field.")
    return _texts_in_lines(path)


def _texts_in_lines(path: Path) -> Iterator[tuple[int, str]]:
    prose: list[tuple[int, str]] = []
    with path.open(encoding="utf-8-sig") as lines:
        for row, line in enumerate(lines):
            if line.lstrip().startswith(("{", "[", '"')):
                yield from ((row, _unescaped(text)) for text in _JSON_STRING.findall(line))
            if not line.startswith("{"):
                yield row, line
                prose.append((row, line))
            # A request may run over several lines, so they are also searched in overlapping blocks.
            if len(prose) == 2 * MOST_LINES:
                yield _block(prose)
                del prose[:MOST_LINES]
    if prose:
        yield _block(prose)


def _block(lines: list[tuple[int, str]]) -> tuple[int, str]:
    return lines[0][0], "".join(line for _, line in lines)


def _unescaped(quoted: str) -> str:
    try:
        return orjson.loads(quoted)
    except ValueError:
        return quoted
