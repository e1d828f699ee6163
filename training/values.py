"""Random values for the slots of English templates. Each public method fills the slot of its name."""

import random
import string
import unicodedata
from collections.abc import Sequence

from faker import Faker
from pypinyin import lazy_pinyin

from training import lists
from training.marks import ADDRESS, OTHER, PERSON, UNKNOWN, mark
from training.templates import word_list

_ADDRESS_LOCALES = (
    "en_US en_GB en_CA en_AU en_NZ en_IE en_IN en_PH de_DE de_AT de_CH fr_FR fr_CH es_ES es_MX es_AR it_IT nl_NL nl_BE pt_BR"
    " pt_PT pl_PL cs_CZ sk_SK sl_SI hr_HR hu_HU ro_RO da_DK sv_SE no_NO fi_FI el_GR id_ID ru_RU"
)


def pick(*options: str) -> str:
    return random.choice(options)


def chance(probability: float) -> bool:
    return random.random() < probability


def early(ranked: Sequence[str], skew: float = 3) -> str:
    """One of a ranked list, the earlier the likelier."""
    return ranked[int(len(ranked) * random.random() ** skew)]


def fill(form: str) -> str:
    """A digit for each #, one other than 0 for each %, and a capital for each ?."""
    alphabets = {"#": string.digits, "%": "123456789", "?": string.ascii_uppercase}
    return "".join(random.choice(alphabets.get(character, character)) for character in form)


class Values:
    def __init__(self, words: dict[str, list[str]]) -> None:
        self._words, self._content_words = words, words["common"][60:]
        self._fakers = [Faker(locale) for locale in _ADDRESS_LOCALES.split()]
        self._english = self._fakers[0]
        self._cities = [name for name, _ in lists.cities().most_common(40_000) if lists.is_latin(name)]
        self._western_cities = list(lists.western_cities())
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
        if chance(0.04):
            name += "-" + self._name("last", "family", "all.last")
        return mark(PERSON, name)

    def full(self) -> str:
        middle = random.choices(
            [
                "",
                fill("?. "),
                fill("? "),
                self.given() + " ",
                pick("van ", "de ", "van der ", "von ", "da ", "bin ", "Al-", "O'", "de la "),
            ],
            [78, 7, 5, 6, 4],
        )[0]
        given = fill(pick("?.", "?.", "?. ?.", "?")) if chance(0.03) else self.given()
        family = fill("?.") if chance(0.02) else self.family()
        suffix = pick(" Jr.", " Sr.", " II", " III", " MD", " PhD", " DDS") if chance(0.02) else ""
        name = f"{given} {middle}{family}{suffix}"
        return mark(PERSON, name.upper() if chance(0.03) else name.lower() if chance(0.03) else name)

    def reversed(self) -> str:
        return mark(PERSON, pick(f"{self.family()}, {self.given()}", f"{self.family()}/{self.given()}".upper()))

    def username(self) -> str:
        joint = pick("_", "_", ".", "-")
        name = unicodedata.normalize("NFD", self.given() + joint + self.family()).encode("ascii", "ignore").decode()
        return mark(PERSON, name.lower().replace(" ", "")) + fill(pick("", "##", joint + "####", joint + "###"))

    def _street(self) -> str:
        roll = random.random()
        if roll < 0.3:
            return random.choice(self._fakers).street_address()
        if roll < 0.58:
            name = random.choice(
                lists.mimesis(random.choice(lists.MIMESIS_LOCALES.split()), "address", "street", "name")
            )
            number = fill(pick("%", "%#", "%#", "%##", "%###", "%#?", "%#/%", "%#."))
            return pick(f"{name} {number}", f"{name} {number}", f"{number} {name}", f"{name}, {number}")
        if roll < 0.63:
            return pick("PO Box ", "P.O. Box ", "Postfach ", "Postbus ", "Box ") + fill(pick("%#", "%##", "%###"))
        number = fill(pick("%", "%#", "%#", "%##", "%##", "%###", "%###", "%####", "%#?", "%/%#", "%#-%#"))
        return f"{number} {self._road()}"

    def _road(self) -> str:
        name = pick(
            random.choice(lists.mimesis(pick("en", "en-gb", "en-au", "en-ca"), "address", "street", "name")).split()[0],
            pick(self.family(), self._city(), self.Words(), fill(pick("%th", "%1st", "%2nd", "%#th"))),
            early(self._words["common"]).title(),
            pick("Main", "Oak", "Elm", "Park", "High", "Church", "Maple", "Market", "Station", "Fifth", "Lake", "Hill"),
        )
        side = pick("N ", "S. ", "East ", "West ", "North ", "W ", "E. ") if chance(0.12) else ""
        return f"{side}{name} {random.choice(word_list('street_types'))}{pick(' NW', ' SE', ' South') if chance(0.04) else ''}"

    def unit(self) -> str:
        kind = pick("Apt.", "Apt", "Apartment", "Suite", "Suite", "Ste", "Flat", "Unit")
        return mark(ADDRESS, f"{kind} {fill(pick('%', '%#', '###', '%##', '%?', '%#?'))}")

    def _postcode(self) -> str:
        return fill(
            pick(
                "#####",
                "#####",
                "#####",
                "####",
                "#####-####",
                "??% %??",
                "?%? %?%",
                "#### ??",
                "### ##",
                "##-###",
                "######",
            )
        )

    def locality(self) -> str:
        state = random.choice(list(lists.us_states().items()))
        forms = (f"{self._city()}, {pick(*state, state[0])} {fill('#####')}", f"{self._city()} {fill('??% %??')}")
        return mark(ADDRESS, random.choices(forms, [4, 1])[0])

    def _town_lines(self) -> list[str]:
        city = pick(self._city(), random.choice(self._cities), random.choice(self._fakers).city())
        region = pick(fill("??"), fill("???"), self.state(), self._city())
        code, country = self._postcode(), pick(self.country(), self.country(), "USA", "UK")
        return random.choice(
            [[city], [city], [self.locality()], [self.locality()], [self.locality(), country], [f"{code} {city}"], [city, code],
             [f"{code} {city}", country], [city, region, code], [city, f"{country} {code}"], [city, country], [city, region],
             [city, region, f"{country} {code}"], [f"{city} {region} {code}"], [city, region, country, code], [code]]
        )  # fmt: skip

    def address(self) -> str:
        roll = random.random()
        if roll < 0.12:
            text = pick(self._english.address(), random.choice(self._fakers).address())
        elif roll < 0.15:
            ship = f"{self._english.military_ship()} {self.family()}\nFPO"
            text = f"{pick(ship, self._english.military_apo() + chr(10) + 'APO', self._english.military_dpo() + chr(10) + 'DPO')} A{pick(*'AEP')} {fill('#####')}"
        elif roll < 0.18:
            text = f"{pick('the corner of ', 'corner of ', '')}{pick(self._road(), self._street())} and {self._road()}"
        elif roll < 0.21:
            text = self._road()
        else:
            lines = [fill(pick("%# ", "%## ", "%### ")) * chance(0.1) + self._street()]
            if chance(0.3):
                lines = random.choice([[*lines, self.unit()], [f"{lines[0]} {self.unit()}"], [self.unit(), *lines]])
            lines += self._town_lines() if chance(0.6) else []
            joint = pick(", ", ", ", ", ", "\n", "\n", " ")
            text = "".join(line + (joint if chance(0.85) else pick(", ", " ", "\n", "\n, ")) for line in lines).rstrip(
                ", \n"
            )
        text = text.replace("\n", ", ") if roll < 0.15 and chance(0.5) else text
        return mark(ADDRESS, text.upper() if chance(0.03) else text)

    def _city(self) -> str:
        return early(lists.mimesis("en", "address", "city"), 1) if chance(0.15) else early(self._cities, 4)

    def city(self) -> str:
        return mark(OTHER, pick(self._city(), early(self._words["town"], 4), early(self._western_cities, 4)))

    def country(self) -> str:
        return mark(OTHER, random.choice(lists.countries()))

    def state(self) -> str:
        return mark(OTHER, random.choice(list(lists.us_states().values())))

    def airport(self) -> str:
        return mark(OTHER, fill("???"))

    def org(self) -> str:
        brand = pick(random.choice(word_list("brands")), early(self._words["brand"], 2))
        kind = pick(
            "Inc.", "LLC", "Ltd", "Group", "Bank", "Airlines", "GmbH", "Labs", "Insurance", "Hotel", "& Co", "Systems"
        )
        listed = random.choice(
            lists.mimesis("en", "finance", "company", "name")
            if chance(0.7)
            else lists.mimesis("en", "finance", "banks")
        )
        return mark(OTHER, pick(brand, brand, brand, listed, f"{pick(brand, self.Words(), self.family())} {kind}"))

    def product(self) -> str:
        brand = pick(random.choice(word_list("brands")), early(self._words["brand"], 2))
        model = fill(pick("%", "%#", "?%#", "%## ?", "Pro", "Max", "%# Pro Max", "Mini", "Plus", "Air", "Ultra"))
        return mark(
            OTHER, pick(brand, f"{brand} {model}", f"{brand} {self.Words()}", self.Words(), f"{self.Words()} {model}")
        )

    def word(self) -> str:
        return early(self._words["common"], 4)

    def Words(self) -> str:
        if chance(0.08):
            return pick(early(self._words["common"], 1), self.word() + "s", self.word() + "ing").title()
        return " ".join(early(self._content_words, 4) for _ in range(random.choice([1, 1, 2, 2, 2, 3]))).title()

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
        return pick(
            mixed, mixed, fill(pick("??###", "???###", "??%###", "?-####", "???-#####", "#?", "?#######", "%#########"))
        )

    def digits(self) -> str:
        return fill("%" + "#" * random.choice([3, 4, 5, 6, 7, 9, 11, 15, 17]))

    def small(self) -> str:
        return fill(pick("%", "%", "%#", "%#", "%##"))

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
        return fill(pick("%:#0 AM", "% PM", "%pm", "1#:##", "0%:00 PM EST", "1#:##:00"))

    def price(self) -> str:
        return fill(pick("$%#", "$%##", "$%#.##", "$%,###", "€%#", "£%##", "%## USD", "%# dollars"))

    def phone(self) -> str:
        return pick(
            self._english.phone_number(),
            fill(pick("0%# ### ## ##", "+%# ### ### ###", "(0%) #### ####", "0%###-######")),
        )

    def email(self) -> str:
        return mark(UNKNOWN, self.username() + "@" + self._english.free_email_domain())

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
