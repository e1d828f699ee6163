"""A find cut into the values that each get a surrogate: a name into its words, an address into its lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casemill.scrub.dates import DATE
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.lexicon import chinese_surname
from casemill.scrub.detect.spans import Span
from casemill.scrub.spelling import HAN, HAS_HAN, LETTER, fold, squeeze
from casemill.scrub.words import CHINESE_TITLE, STREET_WORDS, TITLES, is_name

BLOB = "BLOB"
DENIED = "DENIED"

_SERIES = {
    types.EMAIL: "email",
    types.PHONE: "phone",
    types.CARD: "card",
    types.IBAN: "iban",
    types.IP: "ip",
    types.BIRTH_DATE: "date",
    types.HANDLE: "user",
    types.SECRET: "secret",
    BLOB: "blob",
}
_NAME_PART = re.compile(rf"[{HAN}]+|{LETTER}(?:{LETTER}|[\u0300-\u036f]|['’](?={LETTER}{{2}}))*|\d+")
_TITLED = re.compile(rf"(?:[小老](?=.$))?(.+?)(?:{CHINESE_TITLE})?")
_TITLE_ALONE = re.compile(f"[小老]|{CHINESE_TITLE}")
_NAMED_ID = re.compile(r"@?([a-z]{2,})[._-]([a-z]{2,})(?:[._-]\d+)?")
_ADDRESS_LINE = re.compile(r"[#\w](?:[^,，;\n]*\w)?")
_UNIT = re.compile(r"(?:suite|ste|apt|apartment|unit|flat|floor|room|#)\W*\w{1,6}")
_STREET = re.compile(r"\d.*[^\W\d]{3}|[^\W\d]{3}.*(?<!\d)\d{1,4}[a-z]?$")
_WORD = re.compile(r"\w+")


class Value(NamedTuple):
    start: int
    end: int
    type: str
    score: float
    series: str
    """The run of numbers, and so the form, that its surrogate is taken from."""


def values_of(text: str, span: Span) -> Iterator[Value]:
    written = text[span.start : span.end]
    named_id = _NAMED_ID.fullmatch(fold(written)) if span.type == types.HANDLE else None
    if named_id and any(map(is_name, named_id.groups())):
        yield from _name_parts(text, span._replace(end=span.start + named_id.end(2)))
    elif span.type == DENIED:
        yield from (
            value._replace(type=DENIED) for value in values_of(text, span._replace(type=_type_by_look(written)))
        )
    elif span.type == types.PERSON:
        yield from _name_parts(text, span)
    elif span.type == types.ADDRESS:
        for line in _ADDRESS_LINE.finditer(text, span.start, span.end):
            yield Value(*line.span(), span.type, span.score, "address")
    elif span.type == types.BIRTH_DATE and (day := DATE.search(fold(written))):
        yield Value(span.start + day.start(), span.start + day.end(), span.type, span.score, "date")
    elif span.type in (types.SECRET, types.HANDLE) and written.isdecimal():
        yield Value(*span, "id")
    elif span.type == types.HANDLE and written.startswith("@"):
        yield Value(*span._replace(start=span.start + 1), "user")
    else:
        yield Value(*span, _SERIES.get(span.type, "id"))


def _type_by_look(written: str) -> str:
    if "@" in written:
        return types.EMAIL
    if not any(map(str.isdigit, written)):
        return types.PERSON
    return types.ADDRESS if HAS_HAN.search(written) or (" " in written and is_street(written)) else types.NATIONAL_ID


def _name_parts(text: str, span: Span) -> Iterator[Value]:
    for part in _NAME_PART.finditer(text, span.start, span.end):
        if fold(part[0]) in TITLES or _TITLE_ALONE.fullmatch(part[0]):
            continue
        if HAS_HAN.match(part[0]):
            name = _TITLED.fullmatch(text, *part.span())
            is_titled = name and (len(name[1]) > 1 or chinese_surname(name[1]))
            yield Value(*(name.span(1) if name and is_titled else part.span()), span.type, span.score, "chinese_name")
        else:
            yield Value(*part.span(), span.type, span.score, "name")


def identity(series: str, written: str) -> tuple[str, ...]:
    """What all spellings of a value share. A Chinese name has two parts, so that 王女士 and 晓彤 tie in with 王晓彤."""
    match series:
        case "chinese_name":
            surname = chinese_surname(written)
            return tuple(part for part in (surname, written.removeprefix(surname)) if part)
        case "phone":
            return (squeeze(written)[-9:],)
        case "address":
            return ("".join(STREET_WORDS.get(word, word) for word in _WORD.findall(fold(written))),)
        case "name" | "card" | "iban" | "id":
            return (squeeze(written),)
    return (written if series == "secret" else fold(written),)


def is_unit(line: str) -> bool:
    return _UNIT.fullmatch(fold(line)) is not None


def is_street(line: str) -> bool:
    """As opposed to a town, a region or a postcode."""
    return _STREET.search(fold(line[:80])) is not None
