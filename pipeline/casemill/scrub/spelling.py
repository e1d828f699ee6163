"""One spelling of a value, whatever its case, width or accents."""

import re
import unicodedata
from functools import cache

HAN = "㐀-鿿豈-﫿\U00020000-\U0003134f"
HAS_HAN = re.compile(f"[{HAN}]")
LETTER = rf"[^\W\d_{HAN}]"
_NOT_ALNUM = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Lower case, half width and without accents. The length stays, so offsets hold for both."""
    return text.lower() if text.isascii() else text.translate(_folding())


def squeeze(text: str) -> str:
    """Only the letters and digits, folded."""
    return _NOT_ALNUM.sub("", fold(text))


def is_letter(character: str) -> bool:
    """Of a script that parts its words, so not a Chinese character."""
    return character.isalpha() and character < "⺀"


@cache
def _folding() -> dict[int, str]:
    codes = (*range(0x41, 0x590), *range(0x1E00, 0x2000), *range(0xFF01, 0xFF5F))
    return {code: unicodedata.normalize("NFKD", chr(code)).lower()[0] for code in codes} | {0x2019: "'", 0x3000: " "}
