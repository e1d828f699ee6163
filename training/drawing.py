"""Random choices."""

import random
import string
from collections.abc import Sequence


def pick(*options: str) -> str:
    return random.choice(options)


def one_of(options: str) -> str:
    """The options are parted by |."""
    return pick(*options.split("|"))


def chance(probability: float) -> bool:
    return random.random() < probability


def early(ranked: Sequence[str], skew: float = 3) -> str:
    """One of a ranked list, the earlier the likelier."""
    return ranked[int(len(ranked) * random.random() ** skew)]


def fill(form: str) -> str:
    """A digit for each #, one other than 0 for each %, and a capital for each ?."""
    alphabets = {"#": string.digits, "%": "123456789", "?": string.ascii_uppercase}
    return "".join(random.choice(alphabets.get(character, character)) for character in form)
