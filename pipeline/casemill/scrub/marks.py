"""The values in one leaf, once the lists and the surrogates in it have had their say."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from casemill.scrub import evidence
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.lexicon import is_common_word
from casemill.scrub.detect.spans import SURE, Span
from casemill.scrub.lists import Listed
from casemill.scrub.spelling import squeeze
from casemill.scrub.surrogates import is_surrogate, surrogates_in
from casemill.scrub.values import DENIED, Value, values_of
from casemill.scrub.weighing import KEY

Range = tuple[int, int]

_LEAST_OF_A_VALUE = 4


class Marks(NamedTuple):
    values: list[Value]
    spared: list[Range]
    """Surrogates and allowed values."""
    surrogates: list[re.Match[str]]
    public: str


def marks_of(text: str, meaning: str | None, found: Sequence[Span], allow: Listed, deny: Listed) -> Marks | None:
    surrogates, allowed, denied = surrogates_in(text), allow.find(text), deny.find(text)
    public = squeeze(text) if meaning == evidence.PUBLIC else ""
    if not (found or surrogates or allowed or denied or public):
        return None
    if meaning == KEY and text.islower() and denied and all(map(is_common_word, text.split("_"))):
        denied = []  # The surname Price must not rename the field `price`.
    made_up = [match.span() for match in surrogates if not _is_inside_a_number(match)]
    spans = [
        *_unspared(text, found, made_up + allowed),
        *_unspared(text, [Span(*place, DENIED) for place in denied], made_up),
    ]
    values = [
        value for span in spans for value in values_of(text, span) if not is_surrogate(text[value.start : value.end])
    ]
    return Marks(values, made_up + allowed, surrogates, public)


def _is_inside_a_number(match: re.Match[str]) -> bool:
    """The short forms can turn up by chance in a real card or phone."""
    return match.lastgroup in ("number", "date") and any(
        re.fullmatch(r"\d\d", match.string[max(at - 1, 0) : at + 1]) for at in match.span()
    )


def mask_of(length: int, ranges: Iterable[Range]) -> bytearray:
    mask = bytearray(length)
    for start, end in ranges:
        mask[start:end] = b"\1" * (end - start)
    return mask


def uncovered(mask: bytes | bytearray, start: int, end: int) -> list[Range]:
    return [(start + run.start(), start + run.end()) for run in re.finditer(b"\0+", mask[start:end])]


def _unspared(text: str, spans: Sequence[Span], spared: list[Range]) -> Iterator[Span]:
    """A name or an address loses its spared words. Anything else is spared whole or not at all."""
    mask = mask_of(len(text), spared) if spans and spared else b""
    for span in spans:
        if mask.find(1, span.start, span.end) < 0:
            yield span
            continue
        rest = uncovered(mask, span.start, span.end)
        if span.type in (types.PERSON, types.ADDRESS, DENIED):
            # A mere guess beside a spared word was most likely prompted by it.
            yield from (span._replace(start=start, end=end) for start, end in rest if span.score >= SURE)
        elif _is_more_than_spared(text, span, rest):
            yield span


def _is_more_than_spared(text: str, span: Span, rest: list[Range]) -> bool:
    left = "".join(text[start:end] for start, end in rest)
    if span.type in (types.EMAIL, types.SECRET, types.HANDLE):
        return sum(map(str.isalpha, left)) >= _LEAST_OF_A_VALUE
    return 2 * len(squeeze(left)) >= len(squeeze(text[span.start : span.end]))
