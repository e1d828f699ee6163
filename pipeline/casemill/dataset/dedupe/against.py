"""The two sides of a search for leaks: the holdout's requests, and the texts of a file."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson
import polars as pl

from casemill.intake.files import opened, read_records
from casemill.intake.sheets import encoding_of
from casemill.intake.tables import read_column
from casemill.intake.unusable import Unusable
from casemill.store.errors import CasemillError
from casemill.store.tables import row_groups

MOST_LINES = 100
_JSON_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"')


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
    """Each row's number with its text, or without a field, with each of its texts. The rows of prose are its lines."""
    if field is not None:
        yield from enumerate(read_column(path, field))
        return
    with opened(path, str(path)) as (container, file):
        if container == "csv" and not {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}:
            yield from _prose(io.TextIOWrapper(file, encoding_of(file)))
            return
    for row, record in enumerate(read_records(path, str(path), lambda _: True)):
        if isinstance(value := record.value, Unusable):
            raise CasemillError(f"{path}, line {record.line}: {value}.")
        spelt = value if isinstance(value, bytes) else orjson.dumps(value)
        yield from ((row, _unescaped(text)) for text in _JSON_STRING.findall(spelt))


def _prose(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """A request may run over several lines, so they are also searched in overlapping blocks."""
    start, block = 0, []
    for row, line in enumerate(lines):
        yield row, line
        block.append(line)
        if len(block) == 2 * MOST_LINES:
            yield start, "".join(block)
            start, block = start + MOST_LINES, block[MOST_LINES:]
    yield start, "".join(block)


def _unescaped(quoted: bytes) -> str:
    try:
        return orjson.loads(quoted)
    except ValueError:
        return quoted.decode(errors="replace")
