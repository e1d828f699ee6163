"""What the tagger's lexicon says of one word, in any case and with or without accents."""

from functools import lru_cache

from casemill.scrub.detect.network import shipped_network
from casemill.scrub.detect.tokens import TRAITS, Traits

COMPOUND_SURNAMES = (
    *("欧阳", "司马", "上官", "诸葛", "慕容", "皇甫", "东方", "令狐", "司徒", "夏侯", "尉迟", "公孙"),
    *("宇文", "长孙", "端木", "南宫", "独孤", "轩辕", "申屠", "闻人", "歐陽", "司馬", "諸葛"),
)
_UNKNOWN = Traits(*[0] * TRAITS)


@lru_cache(2**16)
def _traits(word: str) -> Traits:
    if not word.isalpha():
        return _UNKNOWN
    network = shipped_network()
    hashes = network.alphabet.split([word]).hash
    return Traits(*network.lexicon.traits_of(hashes)[0].tolist()) if len(hashes) == 1 else _UNKNOWN


def is_common_word(word: str) -> bool:
    """An English word that is mostly written in lower case. It may be a name as well, like `will`."""
    return bool(_traits(word).is_common)


def is_given_name(word: str) -> bool:
    return bool(_traits(word).is_name and _traits(word).given_lists)


def is_surname(word: str) -> bool:
    return bool(_traits(word).is_name and _traits(word).surname_rank)


def chinese_surname(name: str) -> str:
    """The surname that opens a Chinese name, or "" for a nickname or a foreign name."""
    if name.startswith(COMPOUND_SURNAMES):
        return name[:2]
    return name[:1] if _traits(name[:1]).surname_rank and name[:1] not in "小老阿" else ""
