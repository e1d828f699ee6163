"""Random addresses and towns. Each public method fills the slot of its name."""

import random

from faker import Faker

from training import lists
from training.drawing import chance, early, fill, one_of, pick
from training.marks import ADDRESS, OTHER, mark
from training.people import People
from training.templates import word_list

_LOCALES = (
    "en_US en_GB en_CA en_AU en_NZ en_IE en_IN en_PH de_DE de_AT de_CH fr_FR fr_CH es_ES es_MX es_AR it_IT nl_NL nl_BE"
    " pt_BR pt_PT pl_PL cs_CZ sk_SK sl_SI hr_HR hu_HU ro_RO da_DK sv_SE no_NO fi_FI el_GR id_ID ru_RU"
)
_TOWN_FORMS = (
    "{city}|{city}|{locality}|{locality}|{locality};{country}|{code} {city}|{city};{code}|{code} {city};{country}"
    "|{city};{region};{code}|{city};{country} {code}|{city};{country}|{city};{region}|{city};{region};{country} {code}"
    "|{city} {region} {code}|{city};{region};{country};{code}|{code}"
)


class Places:
    def __init__(self, words: dict[str, list[str]], people: People) -> None:
        self._words, self._people = words, people
        self._fakers = [Faker(locale) for locale in _LOCALES.split()]
        self._cities = [name for name, _ in lists.cities().most_common(40_000) if lists.is_latin(name)]
        self._western_cities = list(lists.western_cities())

    def _street(self) -> str:
        roll = random.random()
        if roll < 0.3:
            return random.choice(self._fakers).street_address()
        if roll < 0.58:
            name = random.choice(
                lists.mimesis(random.choice(lists.MIMESIS_LOCALES.split()), "address", "street", "name")
            )
            number = fill(one_of("%|%#|%#|%##|%###|%#?|%#/%|%#."))
            return pick(f"{name} {number}", f"{name} {number}", f"{number} {name}", f"{name}, {number}")
        if roll < 0.63:
            return one_of("PO Box |P.O. Box |Postfach |Postbus |Box ") + fill(pick("%#", "%##", "%###"))
        number = fill(one_of("%|%#|%#|%##|%##|%###|%###|%####|%#?|%/%#|%#-%#"))
        return f"{number} {self._road()}"

    def _road(self) -> str:
        name = pick(
            random.choice(lists.mimesis(pick("en", "en-gb", "en-au", "en-ca"), "address", "street", "name")).split()[0],
            pick(
                self._people.family(),
                self._city(),
                early(self._words["common"], 1).title(),
                fill(pick("%th", "%1st", "%2nd", "%#th")),
            ),
            early(self._words["common"]).title(),
            one_of("Main|Oak|Elm|Park|High|Church|Maple|Market|Station|Fifth|Lake|Hill"),
        )
        side = one_of("N |S. |East |West |North |W |E. ") if chance(0.12) else ""
        quarter = pick(" NW", " SE", " South") if chance(0.04) else ""
        return f"{side}{name} {random.choice(word_list('street_types'))}{quarter}"

    def unit(self) -> str:
        kind = one_of("Apt.|Apt|Apartment|Suite|Suite|Ste|Flat|Unit")
        return mark(ADDRESS, f"{kind} {fill(pick('%', '%#', '###', '%##', '%?', '%#?'))}")

    def _postcode(self) -> str:
        return fill(one_of("#####|#####|#####|####|#####-####|??% %??|?%? %?%|#### ??|### ##|##-###|######"))

    def locality(self) -> str:
        state = random.choice(list(lists.us_states().items()))
        forms = (f"{self._city()}, {pick(*state, state[0])} {fill('#####')}", f"{self._city()} {fill('??% %??')}")
        return mark(ADDRESS, random.choices(forms, [4, 1])[0])

    def _town_lines(self) -> list[str]:
        city = pick(self._city(), random.choice(self._cities), random.choice(self._fakers).city())
        region = pick(fill("??"), fill("???"), self.state(), self._city())
        code, country = self._postcode(), pick(self.country(), self.country(), "USA", "UK")
        parts = {"city": city, "region": region, "code": code, "country": country, "locality": self.locality()}
        return one_of(_TOWN_FORMS).format(**parts).split(";")

    def _military(self) -> str:
        faker = self._fakers[0]
        ship = f"{faker.military_ship()} {self._people.family()}\nFPO"
        first = pick(ship, f"{faker.military_apo()}\nAPO", f"{faker.military_dpo()}\nDPO")
        return f"{first} A{pick(*'AEP')} {fill('#####')}"

    def _in_lines(self) -> str:
        lines = [fill(pick("%# ", "%## ", "%### ")) * chance(0.1) + self._street()]
        if chance(0.3):
            lines = random.choice([[*lines, self.unit()], [f"{lines[0]} {self.unit()}"], [self.unit(), *lines]])
        lines += self._town_lines() if chance(0.6) else []
        joint = one_of(", |, |, |\n|\n| ")
        return "".join(line + (joint if chance(0.85) else pick(", ", " ", "\n", "\n, ")) for line in lines).rstrip(
            ", \n"
        )

    def _corner(self) -> str:
        return f"{pick('the corner of ', 'corner of ', '')}{pick(self._road(), self._street())} and {self._road()}"

    def address(self) -> str:
        makers = (
            self._fakers[0].address,
            random.choice(self._fakers).address,
            self._military,
            self._corner,
            self._road,
        )
        text = random.choice(makers)() if chance(0.2) else self._in_lines()
        text = text.replace("\n", ", ") if chance(0.15) else text
        return mark(ADDRESS, text.upper() if chance(0.03) else text)

    def _city(self) -> str:
        return early(lists.mimesis("en", "address", "city"), 1) if chance(0.15) else early(self._cities, 4)

    def city(self) -> str:
        return mark(OTHER, pick(self._city(), early(self._words["town"], 4), early(self._western_cities, 4)))

    def country(self) -> str:
        return mark(OTHER, random.choice(lists.countries()))

    def state(self) -> str:
        return mark(OTHER, random.choice(list(lists.us_states().values())))
