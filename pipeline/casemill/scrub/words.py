"""What kind of word a folded word is."""

from casemill.scrub.detect.lexicon import is_common_word, is_given_name, is_surname

TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir", "madam", "mme"})
PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "dos", "du", "el", "jr", "la", "le", "van", "von"})
CHINESE_TITLE = "女士|先生|小姐|太太|夫人|老师|医生|律师|经理|主任|教授|师傅|同学|同志|阿姨|叔叔|老板|总|哥|姐"
# Written with a capital so often that the lexicon does not count them as common.
_NAMES_THAT_ARE_WORDS = frozenset(
    {
        *(
            "baker",
            "bell",
            "bill",
            "bishop",
            "brown",
            "bush",
            "carol",
            "claude",
            "dawn",
            "don",
            "drew",
            "ford",
            "fox",
            "frank",
        ),
        *("grace", "gray", "hall", "hill", "jack", "king", "knight", "lane", "march", "nick", "pat", "penny", "ray"),
        *("rob", "rose", "sun", "ward", "west", "wolf"),
    }
)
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


def is_word(word: str) -> bool:
    """A word of the language, which may be a name as well."""
    return word in _NAMES_THAT_ARE_WORDS or is_common_word(word)


def is_name(word: str) -> bool:
    return is_given_name(word) or is_surname(word)


def is_ordinary(word: str) -> bool:
    """A word of the language that nobody is known to be called."""
    return is_common_word(word) and not is_name(word)
