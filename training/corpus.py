"""The training text: labelled posts, public requests that hold few names, and filled templates."""

import argparse
import inspect
import json
import logging
import random
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

from faker import Faker

from training import lists, marks
from training.chinese_values import ChineseValues
from training.marks import mark
from training.templates import sections
from training.values import Values, chance, pick

TEMPLATES = {
    "personal": 45_000,
    "addressed": 16_000,
    "business": 40_000,
    "mixed": 4_000,
    "zh_personal": 36_000,
    "zh_addressed": 6_000,
    "zh_business": 22_000,
}
HELD_OUT = 5
"""Every fifth row of each public file is left for measuring."""


def rows(path: Path, *, held_out: bool = False) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for number, line in enumerate(lines) if (number % HELD_OUT == 0) == held_out]


def marked_post(row: dict) -> str:
    """Handles are a rule's work, and the two corpora disagree on them."""
    text = row["text"]
    for span in sorted(row["spans"], key=lambda span: -span["start"]):
        label = marks.PERSON if span["type"] == "PERSON" else marks.OTHER
        text = text[: span["start"]] + mark(label, text[span["start"] : span["end"]]) + text[span["end"] :]
    return re.sub(
        "[\x01\x03]?[@#]\x05? ?[\x01\x03]?\\w+(?:[\\w ]*\x05)?",
        lambda found: mark(marks.UNKNOWN, found[0].replace(" ", "", 1)),
        text,
    )


class Corpus:
    def __init__(self, data: Path, words: dict[str, list[str]]) -> None:
        self._data, self._words = data, words
        turns = (row["text"] for row in rows(data / "texts/crosswoz.jsonl"))
        self._turns = sorted({turn for turn in turns if not re.search(r"地址|位于|\d号|[路街]\d|故居|纪念", turn)})
        clauses = sorted(
            {clause for turn in self._turns for clause in re.split("[，。？！,?]", turn) if 2 < len(clause) < 14}
        )
        self._values = Values(words)
        fillers = (self._values, ChineseValues(words, clauses))
        self._slots = {name: getattr(each, name) for each in fillers for name in dir(each) if name[0] != "_"}
        self._sections = sections("english.txt") | sections("chinese.txt")

    def texts(self, seed: int) -> list[str]:
        """A fresh draw for each seed."""
        random.seed(seed)
        Faker.seed(seed)
        requests = list(self._requests())
        made = [
            self._in_company(self._expand(f"<{name}>"), name, requests)
            for name, count in TEMPLATES.items()
            for _ in range(count)
        ]
        texts = [
            *self._posts(),
            *map(_recased, made + requests),
            *self._sums(),
            *_code_and_manuals(),
            *random.sample(self._turns, 5000),
        ]
        random.shuffle(texts)
        return texts

    def _expand(self, template: str) -> str:
        count = 1
        while count:
            template, count = re.subn(r"\{([^{}]*)}", lambda choice: pick(*choice[1].split("|")), template)
        return re.sub(r"<(\w+)>", self._fill, template.replace("¶", "\n"))

    def _fill(self, slot: re.Match[str]) -> str:
        name = slot[1]
        return self._expand(random.choice(self._sections[name])) if name in self._sections else self._slots[name]()

    def _in_company(self, text: str, section: str, requests: list[str]) -> str:
        """Sometimes between other sentences, so that the edge of a text is no cue."""
        if chance(0.65):
            return text
        if section.startswith("zh"):
            other, joint = self._expand(pick("<zh_clause>", "<zh_personal>", "<zh_business>")), pick(*"，。，\n ")
        else:
            other = random.choice(requests) if chance(0.5) else self._expand(pick("<personal>", "<business>"))
            joint = pick(" ", " ", "\n")
        first, second = random.sample([text, other], 2)
        return first + ("." if joint == " " and marks.plain(first)[-1:].isalnum() else "") + joint + second

    def _posts(self) -> Iterator[str]:
        posts = [
            marked_post(row) for name in ("en_btc", "en_wnut_train") for row in rows(self._data / f"pii/{name}.jsonl")
        ]
        for post in posts:
            yield post
            yield _recased(_untokenised(marks.MARKED.sub(self._another_name, post)), lower=0.3)
            if marks.PERSON in post:
                yield _recased(marks.MARKED.sub(self._another_name, post), lower=0.3)

    def _another_name(self, part: re.Match[str]) -> str:
        if part[1] != marks.PERSON:
            return part[0]
        return (
            self._values.full()
            if " " in part[2]
            else pick(self._values.given(), self._values.given(), self._values.family())
        )

    def _requests(self) -> Iterator[str]:
        """These are unlabelled, so nothing is learnt from a word that may be a name."""
        namelike = set(self._words["namelike"])
        for name in ("banking77", "clinc150"):
            for row in random.sample(rows(self._data / f"texts/{name}.jsonl"), 8000):
                yield re.sub(
                    r"\w+",
                    lambda word: mark(marks.UNKNOWN, word[0]) if word[0].lower() in namelike else word[0],
                    row["text"],
                )

    def _sums(self) -> Iterator[str]:
        """Word problems, in which a capitalised word that the lists know as a given name is one."""
        common = set(self._words["common"])
        given = set(self._words["given"]) & {*lists.census("female.first"), *lists.census("male.first")}

        def label(word: re.Match[str]) -> str:
            if word[0] in given:
                return self._values.given() if chance(0.5) else mark(marks.PERSON, word[0])
            opens_sentence = word.string[max(0, word.start() - 2) : word.start()] in ("", ". ", "  ")
            is_plain = word[0].lower() in common or len(word[0]) < 3
            return word[0] if opens_sentence and is_plain else mark(marks.UNKNOWN, word[0])

        problems = [row["text"] for row in rows(self._data / "texts/gsm8k.jsonl") if row["label"] == "train"]
        return (_recased(re.sub(r"\b[A-Z]\w+", label, text)) for text in random.sample(problems, 2500))


def _code_and_manuals() -> list[str]:
    sources = [inspect.getsource(module) for module in (argparse, inspect, json.decoder, logging, zipfile)]
    lines = sorted({line.strip() for text in (*sources, *topics.values()) for line in text.splitlines()})
    return random.sample(lines, 7000)


def _untokenised(post: str) -> str:
    return re.sub(r" (?=[.,!?:;)]|'s\b|n't\b|'m\b|'re\b)|(?<=\() ", "", post)


def _recased(text: str, lower: float = 0.1) -> str:
    return text.lower() if chance(lower) else text.upper() if chance(0.015) else text
