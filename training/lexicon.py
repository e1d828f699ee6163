"""What the tagger knows of words before it sees a sentence: lists, and probes of public word vectors."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from spacy.vocab import Vocab

from casemill.scrub.detect import tokens
from casemill.scrub.detect.tokens import Alphabet, Array, Lexicon
from training import lists
from training.templates import word_list

WORDS = 230_000
VOCABULARY = 16_000
CHARACTERS = 5_000
NEWER_PHRASES = 150_000


class Knowledge(NamedTuple):
    alphabet: Alphabet
    lexicon: Lexicon
    pretrained: Array
    """For each word of the vocabulary, the public vectors from which its own is learnt."""
    words: dict[str, list[str]]
    """Words by kind, commonest first, to generate text with."""


class Vectors:
    def __init__(self, pipeline: Path) -> None:
        vocab = Vocab().from_disk(pipeline / "vocab")
        self._data = vocab.vectors.data
        self._rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
        self.rank = {word: rank for rank, word in enumerate(self._rows)}

    def of(self, words: Iterable[str]) -> Array:
        rows = np.array([self._rows.get(word, -1) for word in words])
        vectors = self._data[rows] * (rows >= 0)[:, None]
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6) * 10

    def probe(self, examples: list[Iterable[str]], words: list[str]) -> Array:
        """For each word, the probability of each class of examples. Being linear, it also smooths the lists' errors."""
        known = [sorted(set(each) & self.rank.keys()) for each in examples]
        inputs = torch.from_numpy(self.of(word for each in known for word in each))
        labels = torch.tensor([label for label, each in enumerate(known) for _ in each])
        weights = torch.tensor([len(each) ** -0.7 for each in known])
        model = torch.nn.Linear(inputs.shape[1], len(known))
        optimiser = torch.optim.Adam(model.parameters(), 0.03, weight_decay=1e-4)
        for batch in torch.randint(len(labels), (500, 2048)):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(inputs[batch]), labels[batch], weights).backward()
            optimiser.step()
        present = np.array([word in self.rank for word in words])[:, None]
        return model(torch.from_numpy(self.of(words))).softmax(1).detach().numpy() * present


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


def _rank_bands(rank: dict[str, int], words: Iterable[str]) -> Array:
    ranks = np.array([rank.get(word, -1) for word in words])
    return np.where(ranks < 0, 0, np.clip(np.log2(ranks.clip(1)) - 7, 1, 12)).astype(int)


def _probability_bands(probability: Array) -> Array:
    return np.digitize(probability, [1e-9, 0.02, 0.1, 0.3, 0.6, 0.85, 0.96])


def _by_key(keys: Array, values: Array) -> tuple[Array, Array]:
    """Sorted for look-up, behind a row of zeros for the unknown. Of words that share a key, the first wins."""
    keys, first = np.unique(keys, return_index=True)
    return keys, np.concatenate([np.zeros_like(values[:1]), values[first]])


def _keys(alphabet: Alphabet, words: list[str]) -> Array:
    split = alphabet.split(words)
    return tokens.key(split.hash[np.searchsorted(split.start, split.text_starts)])


def _latin_words(english: Vectors) -> tuple[list[str], Array, dict[str, list[str]]]:
    given = Counter(name for names in lists.names_by_locale("first") for name in set(names))
    family = Counter(name for names in lists.names_by_locale("last") for name in set(names))
    given.update(lists.census("female.first") + lists.census("male.first"))
    census = {name: rank for rank, name in enumerate(lists.census("all.last"))}
    cities = lists.cities()
    frequent = list(dict.fromkeys(word.lower() for word in english.rank if word.isalpha()))[:WORDS]
    listed = sorted(word.lower() for word in (*given, *family, *list(census)[:40_000]))
    words = [word for word in dict.fromkeys(frequent + listed) if word.isalpha()]
    titles = [word.title() for word in words]
    lower_rank, title_rank = (np.array([english.rank.get(word, 10**6) for word in each]) for each in (words, titles))
    lowness = np.log2((title_rank + 50) / (lower_rank + 50))
    common = [word for word, low in zip(words[:60_000], lowness, strict=False) if low > 0.7]
    people = (given.keys() | family.keys() | set(list(census)[:15_000])) - {word.title() for word in common}
    places = {name for name, size in cities.items() if size > 20_000} - people | set(lists.countries())
    brands = {name.split()[0] for name in lists.mimesis("en", "finance", "company", "name") + word_list("brands")}
    brands |= {name.title() for name in english.rank if name.isalpha() and name[1:-1] != name[1:-1].lower() and name[-1].islower() and name[:2] not in ("Mc", "Ma", "De", "La", "Le", "Di")}  # fmt: skip
    classes = [people & given.keys(), people - given.keys(), places, brands - people - places, map(str.title, common)]
    as_title = english.probe(classes, titles)
    as_lower = english.probe([map(str.lower, people), map(str.lower, places | brands - people), common], words)
    traits = np.column_stack(
        [
            _rank_bands(english.rank, words),
            np.clip(np.round(lowness) + 7, 1, 12),
            *(
                _probability_bands(column)
                for column in (as_title[:, :2].sum(1), as_title[:, 0], as_title[:, 2], as_title[:, 3])
            ),
            _probability_bands(as_lower[:, 0]),
            np.digitize([given[title] for title in titles], [1, 2, 4, 10]),
            np.digitize(
                [census.get(title, 50_000 if title in family else 10**6) for title in titles],
                [10**5, 20_000, 3000, 300],
            ),
            np.digitize([cities[title] for title in titles], [5000, 50_000, 300_000, 10**6]),
        ]
    )

    def proper(probability: Array, least: float) -> list[str]:
        return [titles[at] for at in np.flatnonzero((probability > least) & (lowness < 0)) if len(titles[at]) > 2]

    kinds = {
        "given": proper(as_title[:, 0], 0.75),
        "family": proper(as_title[:, 1], 0.75),
        "brand": proper(as_title[:, 3], 0.8),
    }
    kinds["common"] = [word for word in common if word.isascii() and len(word) > 2]
    kinds["namelike"] = [words[at] for at in np.flatnonzero((as_lower[:, 0] > 0.5) & (lowness < 2.5))]
    return words, traits.astype(np.uint8), kinds


def _chinese_phrases(chinese: Vectors) -> tuple[list[str], Array, dict[str, list[str]]]:
    """jieba's dictionary, and newer words from the vectors. Many of jieba's names are none, so a probe grades them."""
    dictionary, surnames = lists.chinese_words(), lists.chinese_surnames()
    listed = sorted(dictionary, key=lambda word: -dictionary[word][0])
    listed = [word for word in listed if dictionary[word][0] > 3 or word in chinese.rank]
    newer = [word for word in chinese.rank if lists.is_han(word)][:NEWER_PHRASES]
    words = [word for word in dict.fromkeys(listed + newer) if len(word) in tokens.PHRASE_LENGTHS]
    counts, tags = map(np.array, zip(*(dictionary.get(word, (0, "")) for word in words), strict=True))
    named = np.char.startswith(tags, "nr")
    formed = np.array([len(word) <= 3 and surnames.get(word[0], 0) > 0.01 for word in words])
    long = np.array([len(word) >= 3 for word in words])

    def chosen(mask: Array) -> list[str]:
        return [words[at] for at in np.flatnonzero(mask)]

    person = chinese.probe([chosen(named & formed & long), chosen(~named & (counts > 0))], words)[:, 0]
    kind = np.select(
        [
            named & (person > 0.6),
            named & (person > 0.15),
            named,
            (counts == 0) & (person > 0.6),
            counts == 0,
            tags == "ns",
            np.isin(tags, ["nz", "nt"]),
        ],
        [8, 7, 6, 5, 4, 2, 3],
        1,
    )
    is_name = (
        named & (counts < np.where(long, 10**5, 300)) & np.where(formed, long | (person > 0.6), long & (person > 0.6))
    )
    is_name &= np.array(
        [not word.endswith(("先生", "女士", "小姐", "夫人", "老师", *"县村市镇区省家")) for word in words]
    )
    is_word = (kind == 1) | ((kind == 4) & ~formed) | ((kind == 6) & ~long & (counts > 100))
    kinds = {"zh_common": is_word, "zh_place": kind == 2, "zh_brand": (kind == 3) & ~formed, "zh_person": is_name}
    return (
        words,
        (kind * 5 + np.digitize(counts, [5, 30, 300, 3000])).astype(np.uint8),
        {name: chosen(mask) for name, mask in kinds.items()},
    )


def build(english_pipeline: Path, chinese_pipeline: Path) -> Knowledge:
    alphabet, english, chinese = _alphabet(), Vectors(english_pipeline), Vectors(chinese_pipeline)
    words, traits, latin_kinds = _latin_words(english)
    phrases, classes, chinese_kinds = _chinese_phrases(chinese)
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
