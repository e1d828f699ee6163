"""The detector's finds in a leaf, as the leaf's place confirms, overrules or adds to them."""

import re

from casemill.scrub import evidence
from casemill.scrub.answers import ANSWER, answered
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.spans import CERTAIN, SURE, Span
from casemill.scrub.spelling import HAS_HAN, fold
from casemill.scrub.structure import Place
from casemill.scrub.words import STREET_WORDS, is_name, is_ordinary, is_word

KEY = "KEY"
"""The meaning of a leaf that is itself a key."""
TERSE = "TERSE"
"""The key, and the meaning, of an id, a file name or casemill's own words, where most guesses are wrong."""
LABEL = ": "
"""Ends the meaning of a value whose key says nothing here. The detector is shown that key before the value."""

_TYPE_OF = {evidence.MAYBE_PERSON: types.PERSON, evidence.MAYBE_SECRET: types.SECRET, evidence.USER_ID: types.HANDLE}
_FIELD_NAME = re.compile("[A-Za-z_]+")
_WORTH_A_LABEL = re.compile(r"(?=.{6,64}\Z)\D*\d|(?![A-Z][a-z]+\Z)[!-~]{8,255}\Z")
_CODE = re.compile(r"(?=.*\d)[A-Z0-9]+|[A-Z]|[A-Z]{3}|[A-Z]{6}")
_SHORTEST_CHINESE_ADDRESS = 5


def meaning_of(text: str, place: Place) -> str | None:
    key, parent, siblings = place
    if ANSWER in key or key == TERSE:
        return key
    meaning = (
        evidence.meaning_of_name(parent, siblings) if key in ("name", "Name") else evidence.meaning_of(key, parent)
    )
    if meaning and evidence.fits(meaning, text):
        return evidence.PUBLIC if meaning == evidence.PUBLIC_NAME else meaning
    return key[-40:] + LABEL if key and _WORTH_A_LABEL.match(text) else None


def is_guess(span: Span) -> bool:
    """What a user's own recognizer finds is never second-guessed."""
    return span.score < CERTAIN and span.type in types.TYPES


def weighed(text: str, meaning: str | None, found: list[Span]) -> list[Span]:
    if meaning == evidence.PUBLIC or (meaning == KEY and _FIELD_NAME.fullmatch(text)):
        return [span for span in found if not is_guess(span)]
    if meaning == TERSE:
        return [span for span in found if _is_plain_to_see(text, span)]
    if meaning in evidence.PERSONAL:
        end = len(text if meaning == types.SECRET else text.removesuffix(".0"))
        return [Span(0, end, _TYPE_OF.get(meaning, meaning))]
    found = [span for span in found if not (is_guess(span) and (_is_code(text, span) or _is_stray_word(text, span)))]
    return [*found, *evidence.labelled_names(text), *(answered(text, meaning) if meaning and ANSWER in meaning else ())]


def _is_plain_to_see(text: str, span: Span) -> bool:
    if span.type != types.PERSON or not is_guess(span):
        return span.score >= SURE or not is_guess(span)
    words = re.findall(r"[^\W_]+", fold(text[span.start : span.end]))
    return any(HAS_HAN.match(word) or (is_name(word) and not is_word(word)) for word in words)


def _is_code(text: str, span: Span) -> bool:
    """JFK, 7447 or NM1VX1, taken for a name or an address. A case that loses its codes is useless."""
    if span.type not in (types.PERSON, types.ADDRESS):
        return False
    words = [word for word in re.findall(r"\w+", text[span.start : span.end]) if word not in ("and", "or")]
    glued = text[max(span.start - 1, 0) : span.start] + text[span.end : span.end + 1]
    if any(map(str.isdigit, glued)) and text[span.start : span.end].isupper():
        return True
    return all(
        _CODE.fullmatch(word) and word.lower() not in STREET_WORDS and not (len("".join(words)) > 3 and is_name(word))
        for word in words
    )


def _is_stray_word(text: str, span: Span) -> bool:
    """A weak guess at one word that would stay everywhere else, so that a criterion would no longer match it."""
    word = fold(text[span.start : span.end])
    if span.score >= SURE or not word.isalpha():
        return False
    if span.type == types.ADDRESS:
        return not HAS_HAN.match(word) or len(word) < _SHORTEST_CHINESE_ADDRESS
    return span.type == types.PERSON and not HAS_HAN.match(word) and is_ordinary(word)
