"""What the tagger knows of words before it sees a sentence: lists, and probes of public word vectors."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from casemill.scrub.detect import tokens
from casemill.scrub.detect.tokens import Alphabet, Array, Lexicon
from training import lists
from training.chinese_lexicon import chinese_phrases
from training.latin_lexicon import latin_words
from training.templates import word_list
from training.vectors import Vectors

VOCABULARY = 16_000
CHARACTERS = 5_000


class Knowledge(NamedTuple):
    alphabet: Alphabet
    lexicon: Lexicon
    pretrained: Array
    """For each word of the vocabulary, the public vectors from which its own is learnt."""
    words: dict[str, list[str]]
    """Words by kind, commonest first, to generate text with."""


def _alphabet() -> Alphabet:
    simplified = lists.simplified_characters()
    kinds, plain = np.full(2**16, tokens.SYMBOL, np.uint8), np.arange(2**16, dtype=np.uint16)
    for code in range(2**16):
        character = chr(code)
        if character == " ":
            kinds[code] = tokens.SPACE
        elif "0" <= character <= "9":
            kinds[code], plain[code] = tokens.DIGIT, min(code, ord("3"))
        elif character.isalpha() and code >= 0x3040:
            kinds[code], plain[code] = tokens.HAN, min(ord(simplified.get(character, character)), 0xFFFF)
        elif character.isalpha() or (unicodedata.category(character)[0] == "M" and code < 0x2000):
            kinds[code] = tokens.UPPER if character.isupper() else tokens.LOWER
            plain[code] = ord(unicodedata.normalize("NFD", character.lower())[0])
    return Alphabet(kinds, plain)


def _by_key(keys: Array, values: Array) -> tuple[Array, Array]:
    """Sorted for look-up, behind a row of zeros for the unknown. Of words that share a key, the first wins."""
    keys, first = np.unique(keys, return_index=True)
    return keys, np.concatenate([np.zeros_like(values[:1]), values[first]])


def _keys(alphabet: Alphabet, words: list[str]) -> Array:
    split = alphabet.split(words)
    return tokens.key(split.hash[np.searchsorted(split.start, split.text_starts)])


def build(english_pipeline: Path, chinese_pipeline: Path) -> Knowledge:
    alphabet, english, chinese = _alphabet(), Vectors(english_pipeline), Vectors(chinese_pipeline)
    words, traits, latin_kinds = latin_words(english)
    phrases, classes, chinese_kinds = chinese_phrases(chinese)
    split = alphabet.split(phrases)
    firsts, lengths = np.searchsorted(split.start, split.text_starts), np.array([len(word) for word in phrases])
    phrase_keys = np.zeros(len(phrases), np.uint32)
    for length in tokens.PHRASE_LENGTHS:
        phrase_keys[lengths == length] = tokens.phrase_keys(split, firsts[lengths == length], length)
    characters = [word for word in chinese.rank if len(word) == 1 and not word.isspace() and not word.isascii()]
    symbols = [chr(code) for code in range(33, 127) if not chr(code).isalnum()]
    vocabulary = [*words[:VOCABULARY], *symbols, "\n", *word_list("street_words"), *characters[:CHARACTERS]]
    pretrained = np.hstack([english.of(vocabulary), english.of(map(str.title, vocabulary)), chinese.of(vocabulary)])
    pretrained[:-CHARACTERS, 600:] = pretrained[-CHARACTERS:, :600] = 0
    vocabulary_keys, pretrained = _by_key(_keys(alphabet, vocabulary), pretrained)
    lexicon = Lexicon(vocabulary_keys, *_by_key(_keys(alphabet, words), traits), *_by_key(phrase_keys, classes))
    return Knowledge(alphabet, lexicon, pretrained, latin_kinds | chinese_kinds)
