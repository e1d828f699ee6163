"""Which surrogate each value of one incident gets."""

import re
from collections import Counter
from collections.abc import Iterable

from casemill.scrub import dates
from casemill.scrub.forging import Number, forge, forge_date, numbers_in
from casemill.scrub.spelling import fold, squeeze
from casemill.scrub.values import identity

_DIGIT_SERIES = ("phone", "card", "id")
_INTEGER = re.compile(r"[1-9][0-9]*")


class Numbering:
    """Numbers values in the order they are asked for, and skips the numbers that are taken."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._taken: set[Number] = set()
        self._highest: Counter[str] = Counter()
        self._series_of: dict[str, str] = {}
        self._given_names: set[str] = set()

    def reserve(self, surrogates: Iterable[re.Match[str]]) -> None:
        for surrogate in surrogates:
            self._taken.update(numbers_in(surrogate))

    def bind(self, written: str, surrogate: re.Match[str]) -> None:
        """Gives a value the surrogate that it got in an earlier batch."""
        if numbers := numbers_in(surrogate)[: 2 if surrogate.lastgroup == "chinese_name" else 1]:
            series = self._series(numbers[0][0], written)
            keys = self._keys(series, written)
            if series == numbers[0][0] and len(keys) == len(numbers):
                for key, (_, number) in zip(keys, numbers, strict=True):
                    self._numbers.setdefault((series, key), number)

    def surrogate(self, series: str, written: str, *, integer: bool = False) -> str:
        """With `integer`, one that can stand in JSON without quotes."""
        series = self._series(series, written)
        numbers = [self._number(series, key) for key in self._keys(series, written)]
        surrogate = (
            forge_date(self._date(written)[1], numbers[0]) if series == "date" else forge(series, written, numbers)
        )
        if integer and not _INTEGER.fullmatch(surrogate):
            return forge("id", "0", [self._number("id", squeeze(written))])
        return surrogate

    def _series(self, series: str, written: str) -> str:
        """The same digits may be taken for a phone here and for an id there. The first guess holds."""
        return self._series_of.setdefault(squeeze(written), series) if series in _DIGIT_SERIES else series

    def _keys(self, series: str, written: str) -> tuple[str, ...]:
        if series == "date":
            return (self._date(written)[0],)
        if series == "blob":
            return ()
        if series == "chinese_name" and written in self._given_names:
            return (written,)
        keys = identity(series, written)
        self._given_names.update(keys[1:])
        return keys

    def _date(self, written: str) -> tuple[str, str]:
        """Its key and layout. 04/05/1990 is the day that is known already, if one of its readings is."""
        readings = [(day.isoformat(), layout) for day, layout in dates.readings(fold(written))]
        known = [reading for reading in readings if ("date", reading[0]) in self._numbers]
        return (*known, *readings, (squeeze(written), "{year}-{month:02}-{day:02}"))[0]

    def _number(self, series: str, key: str) -> int:
        if (series, key) not in self._numbers:
            self._highest[series] += 1
            while (series, self._highest[series]) in self._taken:
                self._highest[series] += 1
            self._numbers[series, key] = self._highest[series]
        return self._numbers[series, key]
