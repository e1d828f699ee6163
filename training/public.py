"""Training text from public sets and from Python's standard library."""

import json
import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

from training import lists, marks
from training.drawing import chance, pick
from training.marks import mark
from training.people import People

HELD_OUT = 5
"""Every fifth row of each public file is left for measuring."""
_PACKAGES = "*.py asyncio/*.py email/*.py http/*.py logging/*.py urllib/*.py xml/*/*.py unittest/*.py importlib/*.py"


def _rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for number, line in enumerate(lines) if number % HELD_OUT]


def _marked(post: dict) -> str:
    """Nothing is learnt from handles and hashtags, on which the two corpora disagree."""
    labels = [""] * len(post["text"])
    for span in post["spans"]:
        label = marks.PERSON if span["type"] == "PERSON" else marks.OTHER
        labels[span["start"] : span["end"]] = [label] * (span["end"] - span["start"])
    for tag in re.finditer(r"[@#] ?\w+", post["text"]):
        labels[tag.start() : tag.end()] = [marks.UNKNOWN] * len(tag[0])
    return marks.join(post["text"], labels)


def _untokenised(post: str) -> str:
    return re.sub(r" (?=[.,!?:;)]|'s\b|n't\b|'m\b|'re\b)|(?<=[(@#]) ", "", post)


def recased(text: str, lower: float = 0.1) -> str:
    return text.lower() if chance(lower) else text.upper() if chance(0.015) else text


class Public:
    def __init__(self, data: Path, words: dict[str, list[str]], people: People) -> None:
        self._people, self._namelike, self._common = people, set(words["namelike"]), set(words["common"])
        self._given = set(words["given"]) & {*lists.census("female.first"), *lists.census("male.first")}
        posts = _rows(data / "pii/en_btc.jsonl") + _rows(data / "pii/en_wnut_train.jsonl")
        self._posts = [self._doubted(_marked(post)) for post in posts]
        requests = _rows(data / "texts/banking77.jsonl") + _rows(data / "texts/clinc150.jsonl")
        self.requests = [self._doubted(row["text"]) for row in requests]
        self._sums = [row["text"] for row in _rows(data / "texts/gsm8k.jsonl") if row["label"] == "train"]
        turns = {row["text"] for row in _rows(data / "texts/crosswoz.jsonl")}
        self.chinese_turns = sorted(turn for turn in turns if not re.search(r"地址|位于|\d号|[路街]\d|故居|纪念", turn))
        library = Path(sysconfig.get_path("stdlib"))
        sources = [path.read_text("utf-8") for each in _PACKAGES.split() for path in sorted(library.glob(each))]
        self._code = [line for text in (*sources, *topics.values()) for line in text.splitlines() if line.strip()]

    def texts(self) -> Iterator[str]:
        yield from self._varied_posts()
        yield from map(recased, random.sample(self.requests, 14_000))
        yield from (recased(re.sub(r"\b[A-Z]\w+", self._in_sum, text)) for text in random.sample(self._sums, 2500))
        yield from random.sample(self.chinese_turns, 7000)
        for first in random.sample(range(len(self._code)), 12_000):
            lines = "\n".join(self._code[first : first + random.randint(1, 4)])[:400]
            yield self._doubted(marks.plain(lines), r"\b[A-Z][a-z]+\b")

    def _doubted(self, text: str, words: str = r"[^\W\d_]+") -> str:
        """Labels miss names, or there are none, so nothing is learnt from an unlabelled word that looks like one."""

        def doubt(word: re.Match[str]) -> str:
            return mark(marks.UNKNOWN, word[0]) if word[0].lower() in self._namelike else word[0]

        return re.sub(f"{marks.MARKED.pattern}|{words}", doubt, text)

    def _varied_posts(self) -> Iterator[str]:
        """Each post as it is, and with other names in place of its names and of he, she and him."""
        for post in self._posts:
            yield post
            named = marks.MARKED.sub(self._another_name, post)
            named = re.sub(r"\b(?:[Hh]e|[Ss]he|him)\b(?![^\x01-\x04]*\x05)", lambda _: self._one_name(), named)
            yield recased(_untokenised(named), lower=0.3)
            if marks.PERSON in named:
                yield recased(marks.MARKED.sub(self._another_name, named), lower=0.3)
                yield marks.MARKED.sub(self._another_name, named)

    def _one_name(self) -> str:
        return pick(self._people.given(), self._people.given(), self._people.family())

    def _another_name(self, part: re.Match[str]) -> str:
        if part[1] != marks.PERSON:
            return part[0]
        return self._people.full() if " " in part[2] else self._one_name()

    def _in_sum(self, word: re.Match[str]) -> str:
        """In a word problem, a capitalised word that the lists know as a given name is one."""
        if word[0] in self._given:
            return self._people.given() if chance(0.5) else mark(marks.PERSON, word[0])
        opens_sentence = word.string[max(0, word.start() - 2) : word.start()] in ("", ". ", "  ")
        is_plain = word[0].lower() in self._common or len(word[0]) < 3
        return word[0] if opens_sentence and is_plain else mark(marks.UNKNOWN, word[0])
