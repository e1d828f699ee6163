"""Tokens and their features, computed for a whole batch at once. Training uses the same code."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import shake_128
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]

SPACE, LOWER, UPPER, DIGIT, HAN, SYMBOL = range(6)
"""Kinds of character. A token is a run of letters, a run of digits, or one other character that is not a space."""
ALL_CAPITALS, MIXED_CASE = 0, 6


class Traits(NamedTuple):
    """What the lexicon knows of a word, or of an array of words, in bands. 0 is unknown, and more is more."""

    rarity: Any
    lower_case: Any
    """7 where the capitalised form is as frequent."""
    person: Any
    """This and the next four come from word vectors. 4 is a probability of 0.3, and 6 one of 0.85."""
    given: Any
    place: Any
    brand: Any
    person_in_lower_case: Any
    given_lists: Any
    surname_rank: Any
    town_size: Any

    @property
    def is_common(self) -> Any:
        return (self.rarity > 0) & (self.rarity <= 9) & (self.lower_case >= 8)

    @property
    def is_name(self) -> Any:
        """Lists alone would not do: somebody is called `An`, `So` or `Economy`."""
        listed = (self.given_lists > 0) | (self.surname_rank > 0)
        well_known = (self.given_lists >= 3) | (self.surname_rank >= 4)
        return np.where(self.is_common, listed & ((self.person >= 4) | well_known), listed | (self.person >= 5))


BANDS = 16
TRAITS = len(Traits._fields)
PHRASE_LENGTHS = (2, 3, 4)
PHRASE_PLACES = [(length, place) for length in PHRASE_LENGTHS for place in range(length)]
PHRASE_CLASSES = 48
_AFFIXES = ((0, 2), (0, 4), (-1, 0), (-2, 0), (-3, 0), (-5, 0))
_AFFIX_BITS = 13
_LONGEST = 12

# One table holds the vector of every feature. These are its sections, and the vocabulary comes last.
FIRST_TRAIT = 7 * 2 * (_LONGEST + 1)
FIRST_PHRASE = FIRST_TRAIT + TRAITS * BANDS
FIRST_AFFIX = FIRST_PHRASE + len(PHRASE_PLACES) * PHRASE_CLASSES
FIRST_WORD = FIRST_AFFIX + 2**_AFFIX_BITS

_MULTIPLIERS = np.frombuffer(shake_128(b"casemill").digest(8 * 64), "<u8") | np.uint64(1)
_RUN = np.array([0, 1, 1, 2, 0, 0], np.uint8)


class Tokens(NamedTuple):
    """The tokens of texts laid end to end, with a space after each text."""

    letters: Array
    """For each character, its plain form: lower case, unaccented and simplified."""
    text_starts: Array
    row: Array
    start: Array
    end: Array
    kind: Array
    """That of the first character."""
    case: Array
    """The kind, or ALL_CAPITALS or MIXED_CASE."""
    shape: Array
    hash: Array


@dataclass(frozen=True)
class Alphabet:
    """Tables by code point. They ship with the model, so that Python's Unicode version does not matter."""

    kinds: Array
    plain: Array

    def split(self, texts: Sequence[str]) -> Tokens:
        codes = np.minimum(np.frombuffer((" ".join(texts) + " ").encode("utf-32-le"), "<u4"), 0xFFFF).astype(np.intp)
        kinds, letters = self.kinds[codes], self.plain[codes]
        run = _RUN[kinds]
        continues = (run == np.roll(run, 1)) & (run > 0)
        start = np.flatnonzero((kinds != SPACE) & ~continues)
        end = np.flatnonzero((kinds != SPACE) & ~np.roll(continues, -1)) + 1
        length = end - start
        inside = np.flatnonzero(kinds)
        place = inside - np.repeat(start, length)
        firsts = np.cumsum(length) - length
        hashes = np.add.reduceat(letters[inside] * _MULTIPLIERS[place & 31], firsts)
        capitals = np.add.reduceat(kinds[inside] == UPPER, firsts, dtype=np.intp)
        kind = kinds[start].astype(np.intp)
        case = np.select(
            [(capitals == length) & (length > 1), capitals > (kind == UPPER)], [ALL_CAPITALS, MIXED_CASE], kind
        )
        shape = (case * 2 + (kinds[start - 1] == SPACE)) * (_LONGEST + 1) + np.minimum(length, _LONGEST)
        sizes = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        text_starts = np.cumsum(sizes) - sizes
        row = np.searchsorted(text_starts, start, "right") - 1
        return Tokens(letters, text_starts, row, start, end, kind, case, shape, hashes)


def key(hashes: Array) -> Array:
    return (hashes >> np.uint64(32)).astype(np.uint32)


def phrase_keys(tokens: Tokens, firsts: Array, length: int) -> Array:
    return key(np.sum([tokens.hash[firsts + place] * _MULTIPLIERS[32 + place] for place in range(length)], axis=0))


def _look_up(keys: Array, wanted: Array) -> Array:
    """Where each wanted key stands among the sorted keys, counted from 1, or 0."""
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at + 1, 0)


@dataclass(frozen=True)
class Lexicon:
    """What is known of words, by hash. Row 0 of `traits` and `phrase_classes` stands for the unknown."""

    vocabulary_keys: Array
    """Words frequent enough to have a vector of their own."""
    word_keys: Array
    traits: Array
    phrase_keys: Array
    phrase_classes: Array
    """For Chinese words of several characters: their kind and frequency."""

    def traits_of(self, hashes: Array) -> Array:
        return self.traits[_look_up(self.word_keys, key(hashes))]

    def word_features(self, tokens: Tokens) -> tuple[Array, Array]:
        """The features of each distinct token (shape, affixes, traits, word), and which one each token is."""
        _, first, which = np.unique(
            tokens.hash + tokens.shape.astype(np.uint64), return_index=True, return_inverse=True
        )
        affixes = [_affix(tokens, first, number) for number in range(len(_AFFIXES))]
        traits = self.traits_of(tokens.hash[first]) + (FIRST_TRAIT + BANDS * np.arange(TRAITS))
        word = FIRST_WORD + _look_up(self.vocabulary_keys, key(tokens.hash[first]))
        return np.column_stack([tokens.shape[first], *affixes, traits, word]), which

    def phrase_features(self, tokens: Tokens) -> list[tuple[Array, Array]]:
        """For each of PHRASE_PLACES, the tokens that stand there in a known Chinese word, and their features."""
        han = tokens.kind == HAN
        joined = np.append(han[:-1] & han[1:] & (tokens.end[:-1] == tokens.start[1:]), False)
        firsts = np.flatnonzero(han)
        features: list[tuple[Array, Array]] = []
        for length in PHRASE_LENGTHS:
            firsts = firsts[joined[firsts + length - 2]]
            found = _look_up(self.phrase_keys, phrase_keys(tokens, firsts, length))
            known, classes = firsts[found > 0], self.phrase_classes[found[found > 0]].astype(np.intp)
            for place in range(length):
                features.append((known + place, FIRST_PHRASE + len(features) * PHRASE_CLASSES + classes))
        return features


def _affix(tokens: Tokens, chosen: Array, number: int) -> Array:
    start, end = tokens.start[chosen], tokens.end[chosen]
    offsets = range(*_AFFIXES[number])
    hashes = np.full(len(chosen), _MULTIPLIERS[40 + number])
    for offset in offsets:
        at = np.clip((end if offset < 0 else start) + offset, start, end - 1)
        hashes += tokens.letters[at] * _MULTIPLIERS[48 + 8 + offset]
    # A Chinese character has no parts, and would only crowd the table.
    return FIRST_AFFIX + np.where(
        tokens.kind[chosen] == HAN, 0, (hashes >> np.uint64(64 - _AFFIX_BITS)).astype(np.intp)
    )
