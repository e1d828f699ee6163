"""Where the identifiers in a conversation are. The `scrub` stage and `casemill scan` both ask here."""

from collections.abc import Sequence

from casemill.scrub.carry import Carrier
from casemill.scrub.detect.spans import CERTAIN, Span
from casemill.scrub.marks import mask_of, uncovered
from casemill.scrub.reading import Reader, Reading, Text
from casemill.scrub.spelling import squeeze
from casemill.scrub.values import DENIED, Value, values_of
from casemill_schemas.params.scrub import ScrubParams

_IN_PARTS = ("address", "name", "chinese_name")
_TEXTS_AT_ONCE = 5000


def locate(texts: Sequence[str], params: ScrubParams) -> list[list[Span]]:
    """For each text by itself, what scrubbing would replace, sorted and in the offsets of the text as given."""
    reader = detecting_reader(params)
    found = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        for reading in reader.read([Text(text) for text in texts[first : first + _TEXTS_AT_ONCE]]):
            finder = Finder()
            finder.learn([reading])
            found.append(_as_spans(reading, finder.values_in(reading)))
    return found


def detecting_reader(params: ScrubParams) -> Reader:
    from casemill.scrub.detect.detector import Detector

    return Reader(params, Detector(params).scan)


class Finder:
    """Finds values in the texts of one conversation, with what all of them reveal."""

    def __init__(self) -> None:
        self._public: set[str] = set()
        self._carrier = Carrier()

    def learn(self, readings: Sequence[Reading]) -> bool:
        """Whether the texts have any value of their own."""
        self._public.update(*(reading.public for reading in readings))
        found = [(reading, value) for reading in readings if reading.values for value in self._own(reading)]
        for reading, value in found:
            self._carrier.learn(reading, value)
        return bool(found)

    def values_in(self, reading: Reading) -> list[Value]:
        """Sorted and disjoint."""
        own, carried = self._own(reading), list(self._carrier.find(reading))
        if not (own or carried):
            return []
        if reading.spared:
            spared = mask_of(len(reading.text), reading.spared)
            carried = [value for value in carried if _survives(value, spared)]
        taken = bytearray(len(reading.text))
        found = []
        for value in sorted({*own, *carried}, key=_precedence):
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
        if not self._public:
            return reading.values
        return [value for value in reading.values if not self._is_public(reading, value)]

    def _is_public(self, reading: Reading, value: Value) -> bool:
        """A guess, or the tail of an address, that a key elsewhere calls a city, a product or an order number."""
        if value.type == DENIED or (value.score == CERTAIN and value.series != "address"):
            return False
        written = reading.folded[value.start : value.end]
        return squeeze(written) in self._public or self._public.issuperset(map(squeeze, written.split()))


def _survives(value: Value, spared: bytearray) -> bool:
    return spared.find(0, value.start, value.end) >= 0


def _precedence(value: Value) -> tuple[object, ...]:
    """An e-mail goes before the name in it, and a street that a key vouches for before a guess at the whole address."""
    rank = _IN_PARTS.index(value.series) if value.series in _IN_PARTS else -1
    return rank, value.series == "address" and value.score < CERTAIN, value.start - value.end, -value.score, value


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
