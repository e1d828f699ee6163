"""The classes of Chinese words of two to four characters."""

import random

import numpy as np

from casemill.scrub.detect.tokens import PHRASE_LENGTHS, Array
from training import lists
from training.templates import word_list
from training.vectors import Vectors, encode, probe

NEWER_WORDS = 120_000
_NO_NAME_ENDINGS = ("先生", "女士", "小姐", "夫人", "老师", *"县村市镇区省家人们道军")


def _probe(doubtful: list[str]) -> Array:
    """The probabilities of person, place and anything else."""
    draw, dictionary = random.Random(0), lists.chinese_words()
    surnames = [name for name, share in lists.chinese_surnames().items() if share > 0.02]
    given = lists.mimesis("zh", "person", "names")
    people = [draw.choice(surnames) + draw.choice(given)[: draw.choice([1, 2, 2])] for _ in range(4000)]
    people += word_list("chinese_given") * 3 + word_list("chinese_foreigners") * 10
    frequent = [(word, tag) for word, (count, tag) in dictionary.items() if count > 10 and len(word) in PHRASE_LENGTHS]
    places = draw.sample([word for word, tag in frequent if tag == "ns"], 2500)
    others = draw.sample([word for word, tag in frequent if not tag.startswith(("nr", "ns"))], 10_000)
    return probe([encode(each) for each in (people, places, others)], encode(doubtful))


def chinese_phrases(chinese: Vectors) -> tuple[list[str], Array, dict[str, list[str]]]:
    """jieba's words and newer ones, commonest first, their classes, and lists of them by kind.

    Many of the words that jieba calls names are none (巧克力, 养老金), so a probe grades those and the newer words.
    """
    dictionary, surnames = lists.chinese_words(), lists.chinese_surnames()
    listed = [word for word, (count, _) in dictionary.items() if count > 3 or word in chinese.rank]
    newer = [word for word in chinese.rank if lists.is_han(word)][:NEWER_WORDS]
    listed.sort(key=lambda word: -dictionary[word][0])
    words = [word for word in dict.fromkeys(listed + newer) if len(word) in PHRASE_LENGTHS]
    counts, tags = map(np.array, zip(*(dictionary.get(word, (0, "")) for word in words), strict=True))

    def chosen(mask: Array) -> list[str]:
        return [words[at] for at in np.flatnonzero(mask)]

    named, new = np.char.startswith(tags, "nr"), counts == 0
    person, place = np.zeros((2, len(words)))
    person[named | new], place[named | new], _ = _probe(chosen(named | new)).T
    conditions = [
        person > 0.9,
        person > 0.6,
        person > 0.2,
        (tags == "ns") | (place > 0.6),
        named,
        new,
        np.isin(tags, ["nz", "nt"]),
    ]
    kind = np.select(conditions, [8, 7, 6, 2, 5, 4, 3], 1)
    has_surname = np.array([len(word) <= 3 and surnames.get(word[0], 0) > 0.01 for word in words])
    long = np.array([len(word) > 2 for word in words])
    is_name = named & np.where(has_surname, person > np.where(long, 0.35, 0.7), long & (person > 0.7))
    is_name &= np.array([not word.endswith(_NO_NAME_ENDINGS) for word in words])
    is_word = np.isin(kind, [1, 4, 5]) | (named & ~long & (counts > 200) & (person < 0.9))
    kinds = {"zh_common": is_word & ~is_name, "zh_place": kind == 2, "zh_brand": kind == 3, "zh_person": is_name}
    classes = kind * 5 + np.digitize(counts, [5, 30, 300, 3000])
    return words, classes.astype(np.uint8), {name: chosen(mask) for name, mask in kinds.items()}
