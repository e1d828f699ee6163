"""Text and filters as tokens of the full-text index."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

# Scripts without spaces. Each character is a token and a word is a phrase, so words of any length are found.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CHARACTER = re.compile(f"([{_UNSPACED}])")
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W\d_{_UNSPACED}]{{3,}})")
_QUERY_PART = re.compile(r'"([^"]*)"|([^\s"]+)')


def spaced(text: str) -> str:
    return text if text.isascii() else " ".join(_CHARACTER.split(unicodedata.normalize("NFKC", text)))


def terms(text: str) -> set[str]:
    """Its words of three letters or more, and where there are no spaces, its pairs of characters."""
    return {pair or word for pair, word in _TERM.findall(text.casefold())}


def phrase(text: str) -> str:
    """A query for this text, in which nothing counts as syntax."""
    return '"' + re.sub(r'["\x00]', " ", spaced(text)) + '"'


def query(search: str, facets: Iterable[str]) -> str:
    """Every word or quoted phrase of the search, and every facet."""
    parts = (quoted or word for quoted, word in _QUERY_PART.findall(search))
    return " AND ".join([*(phrase(part) for part in parts if any(map(str.isalnum, part))), *map(facet, facets)])


@cache
def facet(name: str) -> str:
    """The token of a status or a slice. Ending in a digit keeps it from being stemmed."""
    return f"{hashlib.sha256(name.encode()).hexdigest()[:12]}0"


def facets_of(status: str, slices: str) -> str:
    return " ".join(map(facet, ["all", status, *lines(slices)]))


def lines(cell: str | None) -> list[str]:
    """The items of a cell that holds one on each line."""
    return cell.split("\n") if cell else []
