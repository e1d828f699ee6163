"""What kind of word a folded word is."""

TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir", "madam", "mme"})
PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "dos", "du", "el", "jr", "la", "le", "van", "von"})
CHINESE_TITLE = "女士|先生|小姐|太太|夫人|老师|医生|律师|经理|主任|教授|师傅|同学|同志|阿姨|叔叔|老板|总|哥|姐"
STREET_WORDS = {
    "st": "street",
    "ave": "avenue",
    "rd": "road",
    "dr": "drive",
    "ln": "lane",
    "blvd": "boulevard",
    "ct": "court",
    "pl": "place",
    "ste": "suite",
    "apt": "apartment",
}


def is_common_word(word: str) -> bool:
    return word in ("will", "may", "mark", "brown", "required", "the", "is")


def is_given_name(word: str) -> bool:
    return False


def is_surname(word: str) -> bool:
    return False


def chinese_surname(name: str) -> str:
    return name[:1]


def is_name(word: str) -> bool:
    return is_given_name(word) or is_surname(word)


def is_ordinary(word: str) -> bool:
    """A word of the language that nobody is known to be called."""
    return is_common_word(word) and not is_name(word)
