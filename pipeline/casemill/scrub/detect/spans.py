"""What a detector reports."""

from collections.abc import Iterable
from typing import NamedTuple

PERSON = "PERSON"
ADDRESS = "ADDRESS"
EMAIL = "EMAIL"
PHONE = "PHONE"
CARD = "CARD"
IBAN = "IBAN"
NATIONAL_ID = "NATIONAL_ID"
PASSPORT = "PASSPORT"
IP = "IP"
BIRTH_DATE = "BIRTH_DATE"
HANDLE = "HANDLE"
SECRET = "SECRET"
TYPES = (PERSON, ADDRESS, EMAIL, PHONE, CARD, IBAN, NATIONAL_ID, PASSPORT, IP, BIRTH_DATE, HANDLE, SECRET)

CERTAIN = 1.0
"""Real-looking and hardly anything else. Only these can be hard identifiers."""
SURE = 0.9
"""From here up, a find is safe to carry to the value's other occurrences."""
LIKELY = 0.6


class Span(NamedTuple):
    """Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    type: str
    score: float = CERTAIN


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sorted and disjoint. Spans that overlap become one of the longest one's type, so nothing is uncovered."""
    result: list[Span] = []
    longest = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end, -span.score)):
        length = span.end - span.start
        if not result or span.start >= result[-1].end:
            result.append(span)
            longest = length
        elif span.end > result[-1].end:
            leader = span if length > longest else result[-1]
            result[-1] = leader._replace(start=result[-1].start, end=span.end)
            longest = max(length, longest)
    return result
