"""Two ways to look past how a text is written."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from casemill.scrub.surrogates import SURROGATE, without_numbering

# Not all of NFKC, which would make x² the same as x2.
_PLAIN_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACE_BESIDE_HAN = re.compile("(?<=[\u3001-\u9fff]) | (?=[\u3001-\u9fff])")
_PART = 50_000


def folded(text: str) -> str:
    """The text whatever its case, width forms and spacing. Signs and punctuation stay."""
    if text.isascii():
        return " ".join(text.lower().split())
    spaced = " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_WIDTH).lower().split())
    return _SPACE_BESIDE_HAN.sub("", spaced)


def unnumbered(texts: Sequence[str]) -> list[str]:
    """The texts with surrogates of one form all alike. One search spares most of them the many replacements."""
    plain = list(texts)
    for start in range(0, len(plain), _PART):
        part = pl.DataFrame({"text": plain[start : start + _PART]}).with_row_index(offset=start)
        scrubbed = part.filter(pl.col("text").str.contains(SURROGATE))
        for row, text in scrubbed.with_columns(text=without_numbering(pl.col("text"))).iter_rows():
            plain[row] = text
    return plain
