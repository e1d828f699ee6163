"""Labelled text as a plain string, in which control characters bracket the labelled parts."""

import re
from itertools import groupby

PERSON, ADDRESS, OTHER, UNKNOWN = "\x01\x02\x03\x04"
"""OTHER is a place, company or product. Nothing is learnt from what is UNKNOWN."""
_CLOSE = "\x05"
MARKED = re.compile("([\x01-\x04])([^\x05]*)\x05")


def plain(text: str) -> str:
    return re.sub("[\x01-\x05]", "", text)


def mark(label: str, text: str) -> str:
    return label + plain(text) + _CLOSE


def join(text: str, labels: list[str]) -> str:
    """From a label, or "", for each character."""
    runs = groupby(zip(text, labels, strict=True), key=lambda pair: pair[1])
    parts = ((label, "".join(character for character, _ in run)) for label, run in runs)
    return "".join(mark(label, part) if label else part for label, part in parts)


def parse(text: str) -> tuple[str, list[tuple[int, int, int]]]:
    """The plain text, and the start, end and label number of each marked part."""
    found = enumerate(MARKED.finditer(text))
    return plain(text), [(part.start() - 2 * n, part.end() - 2 * n - 2, ord(part[1])) for n, part in found]
