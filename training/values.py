"""Random values that identify nobody. Each public method fills the slot of its name."""

import random
import re
import string

from faker import Faker

from training import lists
from training.drawing import chance, early, fill, one_of, pick
from training.marks import OTHER, UNKNOWN, mark
from training.people import People
from training.templates import word_list

_OTHER_LANGUAGES = "de de fr es ru ja ja ko ar-sa el pt it tr pl nl uk sv"


class Values:
    def __init__(self, words: dict[str, list[str]], people: People) -> None:
        self._words, self._people, self._faker = words, people, Faker()
        self._content_words = words["common"][60:]

    def airport(self) -> str:
        return mark(OTHER, fill("???"))

    def org(self) -> str:
        brand = pick(random.choice(word_list("brands")), early(self._words["brand"], 2))
        kind = one_of("Inc.|LLC|Ltd|Group|Bank|Airlines|GmbH|Labs|Insurance|Hotel|& Co|Systems")
        listed = random.choice(
            lists.mimesis("en", "finance", "company", "name")
            if chance(0.7)
            else lists.mimesis("en", "finance", "banks")
        )
        return mark(
            OTHER, pick(brand, brand, brand, listed, f"{pick(brand, self.Words(), self._people.family())} {kind}")
        )

    def product(self) -> str:
        brand = pick(random.choice(word_list("brands")), early(self._words["brand"], 2))
        model = fill(one_of("%|%#|?%#|%## ?|Pro|Max|%# Pro Max|Mini|Plus|Air|Ultra"))
        return mark(
            OTHER, pick(brand, f"{brand} {model}", f"{brand} {self.Words()}", self.Words(), f"{self.Words()} {model}")
        )

    def word(self) -> str:
        return early(self._words["common"], 4)

    def Words(self) -> str:
        if chance(0.08):
            return pick(early(self._words["common"], 1), self.word() + "s", self.word() + "ing").title()
        return " ".join(early(self._content_words, 4) for _ in range(random.choice([1, 1, 2, 2, 2, 3]))).title()

    def foreign(self) -> str:
        """Words of another language, so that a strange word or script is not taken for a name."""
        locale = random.choice(_OTHER_LANGUAGES.split())
        words = random.choices(lists.mimesis(locale, "text", "words"), k=random.randint(2, 7))
        if chance(0.5):
            sentence = random.choice(lists.mimesis(locale, "text", "text"))
            return re.sub(
                r"(?<=.)\b\w+", lambda word: mark(UNKNOWN, word[0]) if word[0].istitle() else word[0], sentence[:120]
            )
        text = ("" if locale == "ja" else " ").join(words)
        return text[0].upper() + text[1:]

    def jargon(self) -> str:
        """A rare word, or a made-up one."""
        head, tail = self.word(), self.word()
        letters = fill("?" * random.randint(2, 4)).lower()
        return pick(
            *(early(self._words["jargon"], 2) for _ in range(3)),
            head[:4] + tail[-4:],
            head + tail,
            letters,
            letters + head,
        )

    def Jargon(self) -> str:
        return pick(self.jargon().upper(), self.word().title() + self.word().title(), early(self._words["brand"], 1))

    def file(self) -> str:
        return f"{pick(self.jargon(), self.word(), self.identifier())}.{random.choice(word_list('file_endings'))}"

    def label(self) -> str:
        return random.choice(word_list("field_labels"))

    def identifier(self) -> str:
        words = self.Words()
        return pick(
            words.lower().replace(" ", pick("_", "_", ".", "-")),
            words.upper().replace(" ", "_"),
            words.replace(" ", ""),
        )

    def code(self) -> str:
        mixed = "".join(fill(pick("?", "?", "?", "#")) for _ in range(random.randint(5, 8)))
        if chance(0.1):
            alphabet = pick("0123456789abcdef", string.ascii_letters + string.digits)
            return pick("", "call_", "id-") + "".join(random.choices(alphabet, k=random.choice([7, 12, 24])))
        return pick(mixed, mixed, fill(one_of("??###|???###|??%###|?-####|???-#####|#?|?#######|%#########")))

    def digits(self) -> str:
        return fill("%" + "#" * random.choice([3, 4, 5, 6, 7, 9, 11, 15, 17]))

    def small(self) -> str:
        return fill(one_of("%|%|%#|%#|%##"))

    def year(self) -> str:
        return str(random.randint(1940, 2035))

    def month(self) -> str:
        return random.choice(word_list("months"))

    def weekday(self) -> str:
        return random.choice(word_list("weekdays"))

    def date(self) -> str:
        day, month, year = random.randint(1, 28), self.month(), self.year()
        numeric = fill(pick(f"{year}-0%-{day:02}", f"%/{day}/{year}"))
        return pick(
            f"{month} {day}",
            f"{month} {day}th",
            f"{month} {day}, {year}",
            f"{day} {month} {year}",
            f"{day} {month}",
            numeric,
            numeric,
        )

    def time(self) -> str:
        return fill(one_of("%:#0 AM|% PM|%pm|1#:##|0%:00 PM EST|1#:##:00"))

    def price(self) -> str:
        return fill(one_of("$%#|$%##|$%#.##|$%,###|€%#|£%##|%## USD|%# dollars"))

    def phone(self) -> str:
        return pick(
            self._faker.phone_number(),
            fill(pick("0%# ### ## ##", "+%# ### ### ###", "(0%) #### ####", "0%###-######")),
        )

    def job(self) -> str:
        job = random.choice(lists.mimesis("en", "person", "occupation"))
        return pick(job, job.lower())

    def people(self) -> str:
        return pick(
            random.choice(word_list("peoples")),
            random.choice(lists.mimesis("en", "person", pick("nationality", "language"))),
        )

    def food(self) -> str:
        return random.choice(lists.mimesis("en", "food", pick("dishes", "fruits", "vegetables", "spices")))
