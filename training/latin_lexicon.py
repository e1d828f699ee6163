"""The traits of words in alphabetic scripts."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from casemill.scrub.detect.tokens import Array, Traits
from training import lists
from training.templates import word_list
from training.vectors import Vectors, probe

FREQUENT_WORDS = 230_000
_RAREST = 10**6


def _bands(probability: Array) -> Array:
    return np.digitize(probability, [1e-9, 0.02, 0.1, 0.3, 0.6, 0.85, 0.96])


def _probes(
    english: Vectors, words: list[str], common: list[str], given: set[str], family: set[str]
) -> tuple[Array, Array]:
    """Capitalised: given name, surname, place, brand, ordinary. In lower case: person, other proper noun, ordinary."""
    people = (given | family) - set(map(str.title, common)) - lists.famous_places()
    places = {name for name, size in lists.cities().items() if size > 20_000} - people | lists.famous_places()
    brands = {name.split()[0] for name in lists.mimesis("en", "finance", "company", "name") + word_list("brands")}
    brands |= {name.title() for name in english.rank if re.fullmatch("[A-Z][a-z]{2,}[A-Z][a-z]+", name)}
    brands -= people | places

    def vectors(*classes: Iterable[str]) -> list[Array]:
        return [english.of(sorted(each)) for each in classes]

    capitalised = vectors(people & given, people - given, places, brands, map(str.title, common))
    lower_case = vectors(map(str.lower, people), map(str.lower, places | brands), common)
    return probe(capitalised, english.of(map(str.title, words))), probe(lower_case, english.of(words))


def latin_words(english: Vectors) -> tuple[list[str], Array, dict[str, list[str]]]:
    """Words, commonest first, their traits, and lists of them by kind."""
    given = Counter(name for names in lists.names_by_locale("first") for name in set(names))
    given.update(lists.census("female.first") + lists.census("male.first"))
    family = {name: 50_000 for names in lists.names_by_locale("last") for name in names}
    family |= {name: rank for rank, name in enumerate(lists.census("all.last")[:40_000])}
    frequent = list(dict.fromkeys(word.lower() for word in english.rank if word.isalpha()))[:FREQUENT_WORDS]
    words = [word for word in dict.fromkeys(frequent + sorted(map(str.lower, (*given, *family)))) if word.isalpha()]
    words += [name for name in lists.chinese_surnames() if len(name) == 1]
    family |= dict.fromkeys(lists.chinese_surnames(), 50_000)
    titles = [word.title() for word in words]
    lower_rank, title_rank = (np.array([english.rank.get(word, _RAREST) for word in each]) for each in (words, titles))
    lowness = np.log2((title_rank + 50) / (lower_rank + 50))
    common = [words[at] for at in np.flatnonzero(lowness[:60_000] > 0.7)]
    well_listed = {name for name, rank in family.items() if not 15_000 < rank < 50_000}
    as_title, as_lower = _probes(english, words, common, set(given), well_listed)
    town_sizes = np.array([lists.cities()[title] for title in titles])
    traits = Traits(
        rarity=np.where(lower_rank == _RAREST, 0, np.clip(np.log2(lower_rank + 1) - 7, 1, 12)),
        lower_case=np.clip(np.round(lowness) + 7, 1, 12),
        person=_bands(as_title[:, :2].sum(1)),
        given=_bands(as_title[:, 0]),
        place=_bands(as_title[:, 2]),
        brand=_bands(as_title[:, 3]),
        person_in_lower_case=_bands(as_lower[:, 0]),
        given_lists=np.digitize([given[title] for title in titles], [1, 2, 4, 10]),
        surname_rank=np.digitize([family.get(title, _RAREST) for title in titles], [10**5, 20_000, 3000, 300]),
        town_size=np.digitize(town_sizes, [5000, 50_000, 300_000, 10**6]),
    )

    def chosen(spellings: list[str], mask: Array) -> list[str]:
        return [spellings[at] for at in np.flatnonzero(mask) if len(spellings[at]) > 2]

    proper, person = lowness < 0, as_title[:, :2].sum(1)
    unlisted = (traits.given_lists == 0) & (traits.surname_rank == 0)
    famous = proper & np.isin(titles, list(lists.famous_places()))
    kinds = {
        "given": chosen(titles, proper & (as_title[:, 0] > 0.55) & (person > 0.7) & (lowness < -0.5)),
        "family": chosen(titles, proper & (as_title[:, 1] > 0.55) & (person > 0.7) & (lowness < -0.5)),
        "brand": chosen(titles, proper & (as_title[:, 3] > 0.8) & unlisted),
        "town": chosen(titles, famous | proper & (as_title[:, 2] > 0.5) & (town_sizes > 20_000)),
        "common": [word for word in common if word.isascii() and len(word) > 2],
        "jargon": chosen(words, unlisted & (as_lower[:, 0] < 0.3) & (person < 0.3) & (traits.rarity > 7)),
        "namelike": chosen(
            words, ~famous & ((as_lower[:, 0] > 0.5) & (lowness < 2.5) & ~unlisted | proper & (person > 0.7))
        ),
    }
    return words, np.column_stack(traits).astype(np.uint8), kinds
