"""A value found anywhere in a conversation is looked for everywhere in it, in its other spellings too."""

import re
from collections.abc import Container, Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from casemill.scrub import dates
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.spans import CERTAIN, LIKELY, SURE
from casemill.scrub.mentions import Mention, name_mentions
from casemill.scrub.reading import Reading
from casemill.scrub.spelling import HAS_HAN, is_letter, squeeze
from casemill.scrub.values import DENIED, Value, identity, is_street, is_unit
from casemill.scrub.words import CHINESE_TITLE, PARTICLES, STREET_WORDS, is_name, is_ordinary, is_word

_SHORTEST_CARRIED = 5
_SHORTEST_HANDLE = 4
_NUMBER = re.compile(r"(?<![\da-z])[+(]?\d(?:[ .()-]{0,2}\d){6,18}(?!\d)")
_FIELD_NAME = re.compile("[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+")
_TITLE = re.compile(CHINESE_TITLE)
_MAILBOX_NAME = re.compile(r"([a-z]{2,})[._-]([a-z]{2,})\d*@")
_OTHER_STREET_WORD = STREET_WORDS | {long: short for short, long in STREET_WORDS.items()}


class _Known(NamedTuple):
    type: str
    score: float
    series: str


class Carrier:
    def __init__(self, vocabulary: Container[str]) -> None:
        self._vocabulary = vocabulary
        self._spellings: dict[str, _Known] = {}
        self._lower_case: set[str] = set()
        self._numbers: dict[str, _Known] = {}
        self._birthdays: dict[date, _Known] = {}
        self._search: tuple[list[str], AhoCorasick] | None = None

    def learn(self, reading: Reading, value: Value) -> None:
        folded = reading.folded[value.start : value.end]
        known = _Known(*value[2:])
        match value.series:
            case "name":
                self._learn_name(folded, known)
                if value.score >= SURE and reading.text.startswith(folded, value.start):
                    self._lower_case.add(folded)
            case "chinese_name":
                if value.score >= SURE or len(folded) > 2 or len(identity(value.series, folded)) > 1:
                    self._add(known, folded, *(part for part in identity(value.series, folded) if len(part) > 1))
                    self._add(known, identity(value.series, folded)[0])
            case "address":
                self._add(known, *_address_spellings(folded)[: None if value.score >= SURE else 1])
            case "date":
                for spelled in dates.readings(folded)[:1]:
                    self._birthdays.setdefault(spelled.day, known)
                    self._add(known, str(spelled.day.year))
            case "blob":
                pass
            case _:
                self._learn_identifier(folded, known)

    def knowledge(self) -> tuple[float, ...]:
        """Changes whenever `find` may find more."""
        certainty = sum(known.score for known in self._spellings.values())
        return certainty, len(self._lower_case), len(self._numbers), len(self._birthdays)

    def find(self, reading: Reading) -> Iterator[Value]:
        if self._spellings:
            yield from self._find_spellings(reading)
        if self._numbers:
            for number in _NUMBER.finditer(reading.folded):
                digits = squeeze(number[0])
                known = self._numbers.get(digits) or (self._numbers.get(digits[-9:]) if len(digits) <= 13 else None)
                if known and _stands_alone(reading.folded, *number.span()):
                    yield Value(number.start(), number.end(), *known)

    def _add(self, known: _Known, *spellings: str) -> None:
        for spelling in spellings:
            if (earlier := self._spellings.get(spelling)) is None:
                self._spellings[spelling], self._search = known, None
            else:
                kind = known if earlier.type == DENIED else earlier
                self._spellings[spelling] = kind._replace(score=max(known.score, earlier.score))

    def _learn_name(self, word: str, known: _Known) -> None:
        if len(word) < 2 or word.isdigit() or word in PARTICLES:
            return
        if known.score == CERTAIN or not is_word(word) or is_name(word):
            self._add(known, word)

    def _learn_identifier(self, folded: str, known: _Known) -> None:
        squeezed = squeeze(folded)
        if len(squeezed) >= (_SHORTEST_HANDLE if known.series == "user" else _SHORTEST_CARRIED) and not is_word(folded):
            self._add(known, folded, *([squeezed] if known.series in ("iban", "id", "card", "phone") else ()))
        if known.series in ("phone", "card", "id") and squeezed.isdigit():
            self._numbers.setdefault(identity(known.series, folded)[0], known)
        named = _MAILBOX_NAME.match(folded) if known.series == "email" else None
        if named and any(map(is_name, named.groups())) and not any(map(is_ordinary, named.groups())):
            for word in named.groups():
                self._learn_name(word, _Known(types.PERSON, LIKELY, "name"))

    def _find_spellings(self, reading: Reading) -> Iterator[Value]:
        if self._search is None:
            listed = list(self._spellings)
            self._search = listed, AhoCorasick(listed, implementation=Implementation.ContiguousNFA)
        listed, search = self._search
        names = []
        for index, start, end in search.find_matches_as_indexes(reading.folded, overlapping=True):
            known = self._spellings[listed[index]]
            if known.series == "name":
                names.append(Mention(start, end, listed[index]))
            elif known.series == "chinese_name":
                if _is_chinese_name(reading.text, start, end):
                    yield Value(start, end, *known)
            elif known.series == "date":
                yield from self._birthdays_around(reading.folded, start)
            elif _stands_alone(reading.folded, start, end):
                yield Value(start, end, *known)
        if names:
            for start, end, word in name_mentions(reading.text, names, partial(self._needs_capital, reading)):
                yield Value(start, end, *self._spellings[word])

    def _birthdays_around(self, text: str, year_at: int) -> Iterator[Value]:
        for written in dates.DATE.finditer(text, max(year_at - dates.LONGEST, 0), year_at + dates.LONGEST):
            days = [spelled.day for spelled in dates.readings(written[0]) if spelled.day in self._birthdays]
            if days and written.start() <= year_at < written.end():
                yield Value(written.start(), written.end(), *self._birthdays[days[0]])

    def _needs_capital(self, reading: Reading, mention: Mention) -> bool:
        """Whether the word, standing alone in another case, is more likely something else."""
        word = mention.word
        is_doubtful = self._spellings[word].score < CERTAIN and not is_name(word) and word not in self._lower_case
        if is_word(word) or word in self._vocabulary or is_doubtful:
            return True
        text, role = reading.leaf_at(mention.start)
        return role == "key" and _FIELD_NAME.fullmatch(text) is not None


def _address_spellings(line: str) -> list[str]:
    """A town is not carried: it may also be where the flight goes."""
    if HAS_HAN.search(line):
        return [line] if len(line) >= _SHORTEST_CARRIED else []
    if not (is_street(line) or is_unit(line)):
        return []
    words = line.split()
    lines = [words, [_OTHER_STREET_WORD.get(word, word) for word in words]]
    if len(words) >= 3 and words[0].isdigit() and words[-1] in _OTHER_STREET_WORD:
        lines += [each[1:] for each in lines]
    return [line, *map(" ".join, lines)]


def _is_chinese_name(text: str, start: int, end: int) -> bool:
    """One character is a name only with a title, as in 王女士 and 小王."""
    return end - start > 1 or _TITLE.match(text, end) is not None or text[start - 1 : start] in ("小", "老")


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Not part of a longer word or number, nor the decimals of one."""
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    if text[start].isdigit() and before == "." and text[max(start - 2, 0) : start - 1].isdigit():
        return False
    return not (_continues(before, text[start]) or _continues(text[end - 1], after))


def _continues(first: str, second: str) -> bool:
    return (first.isdigit() and second.isdigit()) or (is_letter(first) and is_letter(second))
