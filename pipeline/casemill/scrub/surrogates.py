"""How surrogates are written, and how to tell them from real values.

Each form is narrow on purpose: whatever matches is never scrubbed, so the well-known fakes (example.com, 555-0100,
4111 1111 1111 1111) are not among them.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

GREEK = ("alpha", "beta", "gamma", "delta", "zeta", "theta", "iota", "kappa", "lambda", "omega")
STEMS = "甲乙丙丁戊己庚辛壬癸"
TIERS = "壹贰叁肆柒捌玖"
FAKE_YEAR = 1900
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
LONG_NUMBER = "9990999"
BLOB_MARK = "[binary data removed]"

_GAP = "[ .-]?"
_DIGIT = f"(?:{_GAP}[0-9])"
_MONTH = f"(?i:{'|'.join(MONTHS)})"
_DAY = "[0-3]?[0-9]"
_CHINESE_NUMERAL = f"[{STEMS}][{TIERS}]*"


def _spaced(digits: str) -> str:
    return _GAP.join(digits)


# Where two forms can start at one place, the longer comes first.
FORMS = {
    "email": r"anon[0-9]+@masked\.example\.com",
    "name": f"(?i:anon(?:{'|'.join(GREEK)})+)",
    "chinese_name": f"某(?:{_CHINESE_NUMERAL}){{1,2}}",
    "address": "[0-9]{1,6} Anon Street|Suite Anon[0-9]+|Anontown[0-9]+|某某路[0-9]+号",
    "iban": f"[A-Z]{{2}}[0-9]{{2}}(?: ?[0X]){{3,22}}{_GAP}{_spaced('999')}{_DIGIT}{{5}}",
    "card": f"[1-9](?:{_GAP}0){{3,10}}{_GAP}{_spaced('999')}{_DIGIT}{{5}}",
    "resident_id": f"999000{FAKE_YEAR}0101[0-9]{{3}}[0-9X]",
    "phone": (
        rf"(?:\+[0-9]{{1,3}}{_GAP}|[01]{_GAP}){{0,2}}"
        rf"(?:\(499\)|{_spaced('499')}){_GAP}{_spaced('5550')}{_DIGIT}{{3}}"
    ),
    "long_number": f"{LONG_NUMBER}[0-9]{{7}}",
    "number": (
        f"(?:[A-Z]{{1,3}}-?)?(?:9{_GAP}){{3,24}}0{_GAP}0{_DIGIT}{{3}}X?"
        f"|X{{1,3}}(?:{_GAP}9){{2,4}}{_DIGIT}{{3}}(?:{_GAP}X)?"
    ),
    "ip": r"240\.0\.[0-9]{1,3}\.[0-9]{1,3}|2001:db8:a404::[0-9a-f]{1,4}",
    "date": (
        f"{FAKE_YEAR}(?:[-/.年]{_DAY}[-/.月]{_DAY}日?|[01][0-9][0-3][0-9])|{_DAY}[-/.]{_DAY}[-/.]{FAKE_YEAR}"
        f"|{_MONTH} {_DAY}, {FAKE_YEAR}|{_DAY} {_MONTH} {FAKE_YEAR}"
    ),
    "plain": "anon_(?:user|secret|phone|card|iban|id|ip|date)_[0-9]+",
    "blob": re.escape(BLOB_MARK).replace(r"\ ", " "),
}
SURROGATE = "|".join(f"(?:{form})" for form in FORMS.values())
"""Matches every surrogate, in Python's `re` and in Polars."""

_BY_FORM = re.compile("|".join(f"(?P<{name}>{form})" for name, form in FORMS.items()))
# Many times quicker than the forms themselves, and part of each of them.
_HINT = re.compile(rf"[aA][nN][oO][nN]|某|{FAKE_YEAR}|240\.0\.|:a404:|X{_GAP}9|9{_GAP}9\)?{_GAP}[059]|\[binary")
_LONGEST = 56


def surrogates_in(text: str) -> list[re.Match[str]]:
    """Each match's `lastgroup` names its form."""
    found: list[re.Match[str]] = []
    done = 0
    while hint := _HINT.search(text, done):
        last_start = hint.start() + _LONGEST
        match = _BY_FORM.search(text, max(done, hint.start() - _LONGEST), last_start + _LONGEST)
        if match and match.start() <= last_start:
            # Again without the window, which may have cut it short.
            found.append(_BY_FORM.match(text, match.start()) or match)
            done = found[-1].end()
        else:
            done = last_start + 1
    return found


def is_surrogate(text: str) -> bool:
    """Nothing but surrogates and punctuation."""
    rest, count = _BY_FORM.subn("", text) if _HINT.search(text) else (text, 0)
    return count > 0 and not any(map(str.isalnum, rest))


def without_numbering(expr: "pl.Expr") -> "pl.Expr":
    """Scrubbed text in which surrogates of one form are all alike, so that it compares equal whoever it was about."""
    for name, form in FORMS.items():
        expr = expr.str.replace_all(form, f"<{name}>")
    return expr
