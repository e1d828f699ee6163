"""The training text: public text and filled templates."""

import random
import re
from pathlib import Path

from faker import Faker

from training import marks
from training.chinese_values import ChineseValues
from training.drawing import chance, pick
from training.people import People
from training.places import Places
from training.public import Public, recased
from training.templates import sections
from training.values import Values

TEMPLATES = {
    "personal": 45_000,
    "addressed": 14_000,
    "business": 48_000,
    "technical": 16_000,
    "mixed": 4_000,
    "abroad": 7_000,
    "zh_personal": 30_000,
    "zh_addressed": 6_000,
    "zh_business": 34_000,
}
_WRAPPERS = ("**{}**", "*{}*", '"{}"', "'{}'", "({})", "[{}]", "<b>{}</b>", "<td>{}</td>", "`{}`", " {} ")


class Corpus:
    def __init__(self, data: Path, words: dict[str, list[str]]) -> None:
        people = People(words)
        self._public = Public(data, words, people)
        clauses = {clause for turn in self._public.chinese_turns for clause in re.split("[，。？！,?]", turn)}
        chinese = ChineseValues(words, sorted(clause for clause in clauses if 2 < len(clause) < 14))
        fillers = (people, Places(words, people), Values(words, people), chinese)
        self._slots = {name: getattr(each, name) for each in fillers for name in dir(each) if name[0] != "_"}
        self._sections = sections("english.txt") | sections("chinese.txt")

    def texts(self, seed: int) -> list[str]:
        """A fresh draw for each seed."""
        random.seed(seed)
        Faker.seed(seed)
        texts = [recased(self._in_company(name)) for name, count in TEMPLATES.items() for _ in range(count)]
        texts += self._public.texts()
        random.shuffle(texts)
        return texts

    def _expand(self, template: str) -> str:
        count = 1
        while count:
            template, count = re.subn(r"\{([^{}]*)}", lambda choice: pick(*choice[1].split("|")), template)
        return re.sub(r"<(\w+)>", self._fill, template.replace("¶", "\n"))

    def _fill(self, slot: re.Match[str]) -> str:
        name = slot[1]
        if name in self._sections:
            return self._expand(random.choice(self._sections[name]))
        value = self._slots[name]()
        return random.choice(_WRAPPERS).format(value) if chance(0.025) else value

    def _in_company(self, section: str) -> str:
        """A line of the section, sometimes beside another, so that the edge of a text is no cue."""
        text = self._expand(f"<{section}>")
        if chance(0.03):
            return re.sub("(?m)^", pick("> ", ">", ">> ", "# ", "* ", "| ", "// "), text)
        if chance(0.6):
            return text
        if section.startswith("zh"):
            other, joint = self._expand(pick("<zh_clause>", "<zh_personal>", "<zh_business>")), pick(*"，。，\n ")
        else:
            made = self._expand(pick("<personal>", "<business>", f"<{section}>"))
            other, joint = pick(made, made, random.choice(self._public.requests)), pick(" ", " ", "\n", "\n\n")
        first, second = random.sample([text, other], 2)
        return first + ("." if joint == " " and marks.plain(first)[-1:].isalnum() else "") + joint + second
