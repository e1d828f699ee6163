"""Which occurrences of a known name are that name: Mia and mia_li_3668, but not the airport MIA or May 20th."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from casemill.scrub.spelling import is_letter
from casemill.scrub.surrogates import MONTHS
from casemill.scrub.words import TITLES, is_word

_BETWEEN_NAMES = ("", " ", "_", ".", "-", "/", "+", ", ")
_ADDRESSING = re.compile(
    rf"\b(?:{'|'.join(sorted(TITLES))}|dear|hi|hello|thanks|name is|i am|i'm)[.,]? $", re.IGNORECASE
)
# "Will you", "Mark the", "Grant me": a verb that opens a sentence.
_OBJECT = re.compile(r" (?:I|you|we|he|she|it|they|me|us|them|the|an?|my|your|our|this|that|these|all|as|be|not)\b")
_DATE_BEFORE = re.compile(r"(?:\d(?:st|nd|rd|th)?|\b(?:in|of|until|since|early|late|mid|next|last))[ -]$")
_DATE_AFTER = re.compile(r",? (?:the )?\d")
_SHORT = 3


class Mention(NamedTuple):
    start: int
    end: int
    word: str


def name_mentions(text: str, candidates: list[Mention], needs_capital: Callable[[Mention], bool]) -> Iterator[Mention]:
    opening = {each for each in candidates if _is_boundary(text, each.start)}
    closing = {each for each in candidates if _is_boundary(text, each.end)}
    closing_from = {each.start: each for each in sorted(closing)}
    for first in sorted(opening):
        following = (
            closing_from.get(first.end + len(gap)) for gap in _BETWEEN_NAMES if text.startswith(gap, first.end)
        )
        second = next((each for each in following if each and each.word != first.word), None)
        if second and not _are_codes(text, first, second):
            yield from (first, second)
        elif first in closing and _is_name_alone(text, first, needs_capital(first)):
            yield first


def _is_boundary(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return True
    before, after = text[at - 1], text[at]
    return not (is_letter(before) and is_letter(after)) or (before.islower() and after.isupper())


def _are_codes(text: str, first: Mention, second: Mention) -> bool:
    """As in the route MIA-LIM."""
    written = text[first.start : second.end]
    return written.isupper() and len(first.word) == len(second.word) == _SHORT and "-" in written


def _is_name_alone(text: str, mention: Mention, needs_capital: bool) -> bool:
    start, end, word = mention
    written, before, after = text[start:end], text[max(start - 12, 0) : start], text[end : end + 1]
    if _ADDRESSING.search(before) and not (written.islower() and needs_capital):
        return True
    if needs_capital and not (written.istitle() and not is_letter(before[-1:])):
        return False
    if word.title() in MONTHS and (_DATE_BEFORE.search(before) or _DATE_AFTER.match(text, end)):
        return False
    if is_word(word) and _OBJECT.match(text, end):
        return False
    if len(word) > _SHORT:
        return True
    # Short ones also turn up as airport codes, as HTML tags and by chance in random ids.
    glued = (
        before[-1:].isdigit() or is_letter(before[-1:]) or is_letter(after) or (after.isdigit() and len(word) < _SHORT)
    )
    return not (glued or written.isupper() or before.endswith(("<", "</")))
