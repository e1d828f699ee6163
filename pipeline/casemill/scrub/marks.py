"""The values in one leaf, once its key, the lists and the surrogates in it have had their say."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from casemill.scrub import evidence
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.spans import CERTAIN, Span
from casemill.scrub.lists import Listed
from casemill.scrub.surrogates import surrogates_in
from casemill.scrub.values import BLOB, DENIED, Value, values_of

Range = tuple[int, int]

_TYPE_OF = {evidence.MAYBE_PERSON: types.PERSON, evidence.USER_ID: types.HANDLE}
_BASE64 = r"[A-Za-z0-9+/_-]"
_BLOB = re.compile(
    rf"data:[\w/+.;=-]{{0,100}};base64,{_BASE64}++=*+|(?<![\w+/.-])(?:{_BASE64}{{256,}}+=*+(?!\.\w)"
    r"|(?:[A-Za-z0-9+/]{76}\r?\n){4,}+[A-Za-z0-9+/]*+=*+)"
)
_SHORTEST_BLOB = 20
_LEAST_OF_A_VALUE = 4


class Marks(NamedTuple):
    values: list[Value]
    spared: list[Range]
    """Surrogates and allowed values."""
    surrogates: list[re.Match[str]]


def blobs_in(text: str) -> Iterator[Span]:
    """Media and ciphertext, which no detector can see into."""
    if len(text) >= _SHORTEST_BLOB and (";base64," in text or max(map(len, text.split()), default=0) >= 76):
        for blob in _BLOB.finditer(text):
            if blob[0].startswith("data:") or all(re.search(kind, blob[0]) for kind in ("[a-z]", "[A-Z]", "[0-9/+]")):
                yield Span(*blob.span(), BLOB)


def marks_of(text: str, meaning: str | None, found: Iterable[Span], allow: Listed, deny: Listed) -> Marks:
    surrogates = list(surrogates_in(text))
    spared = [match.span() for match in surrogates if not _is_inside_a_number(match)]
    spans = [*_weighed(text, meaning, found), *(Span(*place, DENIED) for place in deny.find(text))]
    is_surrogate = mask_of(len(text), spared) if spans else b""
    allowed = list(allow.find(text))
    is_spared = mask_of(len(text), spared + allowed) if spans else b""
    values = [
        value
        for span in spans
        for rest in _unspared(text, span, is_surrogate if span.type == DENIED else is_spared)
        for value in values_of(text, rest)
    ]
    return Marks(values, spared + allowed, surrogates)


def _weighed(text: str, meaning: str | None, found: Iterable[Span]) -> Iterator[Span]:
    if meaning == evidence.PUBLIC:
        yield from (span for span in found if span.score == CERTAIN and span.type != types.PERSON)
    elif meaning:
        end = len(text.removesuffix(".0")) if meaning != types.SECRET else len(text)
        yield Span(0, end, _TYPE_OF.get(meaning, meaning))
    else:
        yield from found


def _is_inside_a_number(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    return (start > 0 and text[start - 1 : start + 1].isdigit()) or (
        end < len(text) and text[end - 1 : end + 1].isdigit()
    )


def mask_of(length: int, ranges: Iterable[Range]) -> bytearray:
    mask = bytearray(length)
    for start, end in ranges:
        mask[start:end] = b"\1" * (end - start)
    return mask


def uncovered(mask: bytes | bytearray, start: int, end: int) -> list[Range]:
    return [(start + run.start(), start + run.end()) for run in re.finditer(b"\0+", mask[start:end])]


def _unspared(text: str, span: Span, mask: bytes | bytearray) -> Iterator[Span]:
    """A name or an address loses its spared words. Anything else is spared whole or not at all."""
    rest = uncovered(mask, span.start, span.end)
    if rest == [(span.start, span.end)]:
        yield span
    elif span.type in (types.PERSON, types.ADDRESS, DENIED):
        yield from (span._replace(start=start, end=end) for start, end in rest)
    else:
        counts = str.isalpha if span.type == types.HANDLE else str.isalnum
        if sum(counts(character) for start, end in rest for character in text[start:end]) >= _LEAST_OF_A_VALUE:
            yield span
