"""The values in one leaf, once its key, the lists and the surrogates in it have had their say."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from casemill.scrub import evidence
from casemill.scrub.answers import ANSWER, answered
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.lexicon import is_common_word
from casemill.scrub.detect.spans import CERTAIN, SURE, Span
from casemill.scrub.lists import Listed
from casemill.scrub.spelling import squeeze
from casemill.scrub.surrogates import is_surrogate, surrogates_in
from casemill.scrub.values import BLOB, DENIED, Value, values_of
from casemill.scrub.words import is_name

KEY = "KEY"
"""The meaning of a leaf that is itself a key."""
Range = tuple[int, int]

_TYPE_OF = {evidence.MAYBE_PERSON: types.PERSON, evidence.USER_ID: types.HANDLE}
_BASE64 = r"[A-Za-z0-9+/_-]"
_BLOB = re.compile(
    rf"data:[\w/+.;=-]{{0,100}};base64,{_BASE64}++=*+|(?<![\w+/.-])(?:{_BASE64}{{256,}}+=*+(?!\.\w)"
    r"|(?:[A-Za-z0-9+/]{76}\r?\n){4,}+[A-Za-z0-9+/]*+=*+)"
)
_CODE = re.compile("[A-Z0-9]{1,8}")
_BASE64_LINE = 76
_FIELD_NAME = re.compile("[A-Za-z_]+")
_LEAST_OF_A_VALUE = 4


class Marks(NamedTuple):
    values: list[Value]
    spared: list[Range]
    """Surrogates and allowed values."""
    surrogates: list[re.Match[str]]
    public: str


def blobs_in(text: str) -> list[Span]:
    """Media and ciphertext, which no detector can see into."""
    if ";base64," not in text and (len(text) < _BASE64_LINE or max(map(len, text.split()), default=0) < _BASE64_LINE):
        return []
    return [
        Span(*blob.span(), BLOB)
        for blob in _BLOB.finditer(text)
        if blob[0].startswith("data:") or all(re.search(kind, blob[0]) for kind in ("[a-z]", "[A-Z]", "[0-9/+]"))
    ]


def weighed(text: str, meaning: str | None, found: list[Span]) -> list[Span]:
    """The detector's finds, as the leaf's place confirms, overrules or adds to them."""
    found = [span for span in found if span.score == CERTAIN or not _is_code(text, span)]
    if meaning == evidence.PUBLIC or (meaning == KEY and _FIELD_NAME.fullmatch(text)):
        return [span for span in found if span.score == CERTAIN and span.type != types.PERSON]
    if meaning is None or meaning == KEY:
        return [*found, *evidence.labelled_names(text)]
    if ANSWER in meaning:
        return [*found, *evidence.labelled_names(text), *answered(text, meaning)]
    return [Span(0, len(text if meaning == types.SECRET else text.removesuffix(".0")), _TYPE_OF.get(meaning, meaning))]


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


def _is_code(text: str, span: Span) -> bool:
    """JFK, 7447 or NM1VX1, taken for a name or an address. A case that loses its codes is useless."""
    if span.type not in (types.PERSON, types.ADDRESS):
        return False
    glued = text[max(span.start - 1, 0) : span.start] + text[span.end : span.end + 1]
    words = [word for word in re.findall(r"\w+", text[span.start : span.end]) if word not in ("and", "or")]
    if not all(_CODE.fullmatch(word) for word in words):
        return False
    names = [word for word in words if word.isalpha() and (len(words) > 1 or (len(word) > 3 and is_name(word)))]
    return not any(map(is_name, names)) or any(map(str.isdigit, glued))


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
        elif _is_more_than_spared(
            span.type, text[span.start : span.end], "".join(text[start:end] for start, end in rest)
        ):
            yield span


def _is_more_than_spared(kind: str, whole: str, rest: str) -> bool:
    if kind in (types.EMAIL, types.SECRET, types.HANDLE):
        return sum(map(str.isalpha, rest)) >= _LEAST_OF_A_VALUE
    return 2 * len(squeeze(rest)) >= len(squeeze(whole))
