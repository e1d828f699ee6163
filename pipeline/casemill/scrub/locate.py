"""Where the identifiers in a conversation are. The `scrub` stage and `casemill scan` both ask here."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

from casemill.scrub.carry import Carrier
from casemill.scrub.detect.detector import Detector
from casemill.scrub.detect.spans import CERTAIN, SURE, Span
from casemill.scrub.marks import mask_of, uncovered
from casemill.scrub.reading import Reader, Reading, Text
from casemill.scrub.spelling import squeeze
from casemill.scrub.values import DENIED, Value, values_of
from casemill.scrub.weighing import is_guess
from casemill.scrub.words import is_name, is_word
from casemill_schemas.params.scrub import ScrubParams

_IN_PARTS = ("address", "name", "chinese_name")
_TEXTS_AT_ONCE = 5000


def locate(texts: Sequence[str], params: ScrubParams) -> list[list[Span]]:
    """For each text by itself, what scrubbing would replace, sorted and in the offsets of the text as given."""
    reader = detecting_reader(params.model_dump_json())
    found = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        for reading in reader.read([Text(text) for text in texts[first : first + _TEXTS_AT_ONCE]]):
            finder = Finder()
            finder.learn([reading])
            found.append(_as_spans(reading, finder.values_in(reading)))
    return found


@lru_cache(maxsize=1)
def detecting_reader(settings: str) -> Reader:
    """For scrub params as JSON. It is kept, since it remembers texts and a user's model takes seconds to load."""
    params = ScrubParams.model_validate_json(settings)
    return Reader(params, Detector(params).scan)


class Finder:
    """Finds values in the texts of one conversation, with what all of them reveal."""

    def __init__(self) -> None:
        self._public: set[str] = set()
        self._vocabulary: set[str] = set()
        self._carrier = Carrier(self._vocabulary)

    def learn(self, readings: Sequence[Reading]) -> bool:
        """Whether the texts reveal anything new."""
        self._public.update(*(reading.public for reading in readings))
        self._vocabulary.update(*(reading.vocabulary for reading in readings))
        known = self._carrier.knowledge()
        for reading in readings:
            for value in self._own(reading) if reading.values else ():
                self._carrier.learn(reading, value)
        return self._carrier.knowledge() != known

    def values_in(self, reading: Reading) -> list[Value]:
        """Sorted and disjoint."""
        own, carried = self._own(reading), list(self._carrier.find(reading))
        if reading.public:
            carried = [
                value
                for value in carried
                if value.score == CERTAIN or squeeze(reading.leaf_at(value.start)[0]) not in reading.public
            ]
        if not (own or carried):
            return []
        if reading.spared:
            spared = mask_of(len(reading.text), reading.spared)
            carried = [value for value in carried if spared.find(0, value.start, value.end) >= 0]
        taken = bytearray(len(reading.text))
        found = []
        for value in sorted({*own, *carried}, key=partial(_precedence, reading.text)):
            if taken.find(1, value.start, value.end) < 0:
                found.append(value)
            else:
                for start, end in uncovered(taken, value.start, value.end):
                    if any(map(str.isalnum, reading.text[start:end])):
                        rest = values_of(reading.text, Span(start, end, value.type, value.score))
                        found += [each for each in rest if not self._is_public(reading, each)]
            taken[value.start : value.end] = b"\1" * (value.end - value.start)
        return sorted(found)

    def _own(self, reading: Reading) -> list[Value]:
        return [value for value in reading.values if not self._is_public(reading, value)]

    def _is_public(self, reading: Reading, value: Value) -> bool:
        """A guess, or the tail of an address, that is known to be a city, an order number or a word of the tools."""
        if value.series != "address" and not is_guess(Span(*value[:4])):
            return False
        written = reading.folded[value.start : value.end]
        if written in self._vocabulary and (is_word(written) or not is_name(written)):
            return True
        if value.type == DENIED or (value.series == "name" and value.score >= SURE):
            return False
        return squeeze(written) in self._public or self._public.issuperset(map(squeeze, written.split()))


def _precedence(text: str, value: Value) -> tuple[object, ...]:
    """An e-mail or a street goes before the name in it, and what a key vouches for before a guess at an address."""
    rank = _IN_PARTS.index(value.series) if value.series in _IN_PARTS else -1
    if value.series == "address" and not re.search(r"\d", text[value.start : value.end]):
        rank = len(_IN_PARTS)
    return (
        rank,
        value.series == "address" and value.score < CERTAIN,
        value.start - value.end,
        value.type == DENIED,
        -value.score,
        value,
    )


def _as_spans(reading: Reading, values: list[Value]) -> list[Span]:
    """The words of one name, and the lines of one address, are reported together."""
    spans: list[Span] = []
    previous = None
    for value in values:
        start, end = reading.in_original(value)
        gap = reading.text[previous.end : value.start] if previous and previous.type == value.type else None
        if gap in ("", " ", "_", ".", "-", ". ") or (gap == ", " and value.series == "address"):
            start = spans.pop().start
        spans.append(Span(start, end, value.type, value.score))
        previous = value
    return spans
