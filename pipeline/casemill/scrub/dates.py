"""Dates in their usual spellings, so that a birth date is known again and its surrogate reads like it."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from casemill.scrub.surrogates import MONTHS

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_NAME = rf"(?:{'|'.join(_MONTH_NUMBERS)})[a-z]{{0,6}}\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
DATE = re.compile(
    rf"(?<![\da-z])(?:{_YEAR}(?: ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?: ?[日号])?|[01]\d[0-3]\d)"
    rf"|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|{_NAME} {_DAY},? {_YEAR}|{_DAY}(?: of)?[ -]?{_NAME},?[ -]?{_YEAR})(?!\d)"
)
"""For folded text."""
LONGEST = 25


class Spelled(NamedTuple):
    day: date
    layout: str
    """A format string of `year`, `month`, `day` and `name`."""


@lru_cache(maxsize=4096)
def readings(folded: str) -> list[Spelled]:
    """The days that the text may mean: two for 04/05/1990, and none for what is no date."""
    if not DATE.fullmatch(folded):
        return []
    found = []
    for year, month, day, layout in _candidates(folded):
        try:
            found.append(Spelled(date(int(year), int(month), int(day)), layout))
        except ValueError:
            continue
    return found


def _candidates(text: str) -> list[tuple[str, str | int, str, str]]:
    numbers = re.findall(r"\d+", text)
    if name := re.search(_NAME, text):
        layout = "{name} {day}, {year}" if name.start() == 0 else "{day} {name} {year}"
        return [(numbers[1], _MONTH_NUMBERS[name[0][:3]], numbers[0], layout)]
    if len(numbers) == 1:
        return [(text[:4], text[4:6], text[6:], "{year}{month:02}{day:02}")]
    first, second, third = numbers
    mark = text[len(first) :].lstrip()[0]
    if mark == "年":
        return [(first, second, third, "{year}年{month}月{day}日")]
    if len(first) == 4:
        return [(first, second, third, mark.join(("{year}", "{month:02}", "{day:02}")))]
    month_first = (third, first, second, mark.join(("{month:02}", "{day:02}", "{year}")))
    day_first = (third, second, first, mark.join(("{day:02}", "{month:02}", "{year}")))
    return [month_first, day_first] if mark == "/" else [day_first, month_first]
