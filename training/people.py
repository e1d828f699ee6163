"""Random names. Each public method fills the slot of its name."""

import random
import unicodedata

from pypinyin import lazy_pinyin

from training import lists
from training.drawing import chance, early, fill, one_of, pick
from training.marks import PERSON, UNKNOWN, mark
from training.templates import word_list


class People:
    def __init__(self, words: dict[str, list[str]]) -> None:
        self._words = words
        self._pinyin = [lazy_pinyin(name)[0].title() for name in list(lists.chinese_surnames())[:200]]

    def _name(self, part: str, kind: str, census: str) -> str:
        roll = random.random()
        if roll < 0.33:
            name = early(lists.census(census), 4)
        elif roll < 0.6:
            name = early(self._words[kind], 2)
        elif roll < 0.64:
            given = "".join(lazy_pinyin(random.choice(lists.mimesis("zh", "person", "names")))).title()
            name = early(self._pinyin) if part == "last" else given
        else:
            name = random.choice(random.choice(lists.names_by_locale(part)))
        unusual = not lists.is_latin(name) or name in lists.famous_places()
        return self._name(part, kind, census) if unusual and chance(0.7) else name

    def given(self) -> str:
        if chance(0.03):
            return mark(PERSON, random.choice(word_list("wordlike_names")))
        return mark(PERSON, self._name("first", "given", pick("female.first", "male.first")))

    def family(self) -> str:
        name = self._name("last", "family", "all.last")
        if chance(0.03):
            name = random.choice(word_list("wordlike_surnames"))
        if chance(0.04):
            name += pick("-", " ") + self._name("last", "family", "all.last")
        return mark(PERSON, name)

    def full(self) -> str:
        middle = random.choices(
            [
                "",
                fill("?. "),
                fill("? "),
                self.given() + " ",
                one_of("van |de |van der |von |da |bin |Al-|O'|de la |de los |del |dos "),
            ],
            [78, 7, 5, 6, 4],
        )[0]
        given = fill(pick("?.", "?.", "?. ?.", "?")) if chance(0.03) else self.given()
        family = fill("?.") if chance(0.02) else self.family()
        suffix = one_of(" Jr.| Sr.| II| III| MD| PhD| DDS") if chance(0.02) else ""
        name = f"{given} {middle}{family}{suffix}"
        return mark(PERSON, name.upper() if chance(0.03) else name.lower() if chance(0.03) else name)

    def reversed(self) -> str:
        return mark(PERSON, pick(f"{self.family()}, {self.given()}", f"{self.family()}/{self.given()}".upper()))

    def username(self) -> str:
        joint = one_of("_|_|_|.|.|-|+")
        name = unicodedata.normalize("NFD", self.given() + joint + self.family()).encode("ascii", "ignore").decode()
        return mark(PERSON, name.lower().replace(" ", "")) + fill(pick("", "##", joint + "####", joint + "###"))

    def email(self) -> str:
        return mark(UNKNOWN, self.username() + "@" + pick("gmail.com", "yahoo.com", "hotmail.com", "example.org"))
