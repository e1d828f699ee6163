"""Text in the one spelling that the rules and the tagger know, with every offset unchanged."""

import re
from collections.abc import Sequence

import polars as pl

_PLAIN = {
    **{chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)},
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)},
    **dict.fromkeys(
        "\xa0\u2002\u2003\u2007\u2009\u200a\u200b\u200e\u200f\u202a\u202c\u202d\u202f\u3000\ufeff\t\r", " "
    ),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    # Escapes left in logs and JSON would glue a letter to the next value. In C:\Users\nancy they are no escapes.
    **{f"\\{letter}": " \n" if letter == "n" else "  " for letter in "nrt"},
    **{kept: kept for kept in ("Users\\", "Users\\\\", "users\\", "users\\\\")},
}
_LONGEST_FIRST = sorted(_PLAIN, key=len, reverse=True)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def as_series(texts: Sequence[str]) -> pl.Series:
    """Half of an emoji, as a cut JSON string leaves it, has no UTF-8 form and becomes a placeholder."""
    return pl.Series(
        [text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text) for text in texts], dtype=pl.String
    )


def folded(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(_LONGEST_FIRST, [_PLAIN[form] for form in _LONGEST_FIRST], leftmost=True)
