"""What can be known of one text by itself. Each distinct text, and each distinct leaf, is examined once."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress
from typing import NamedTuple

from casemill.scrub.marking import Marker, Scan
from casemill.scrub.marks import Marks, Range
from casemill.scrub.spelling import fold, squeeze
from casemill.scrub.structure import Leaf, Role, leaves
from casemill.scrub.values import Value
from casemill.scrub.words import is_name
from casemill_schemas.params.scrub import ScrubParams

TOOLS = "tools"
"""The key of the text that holds an incident's tool definitions."""
_BETWEEN_LEAVES = "\0"
_REMEMBERED_CHARACTERS = 4_000_000


class Text(NamedTuple):
    text: str
    key: str = ""
    """What the text is, if that says something about it."""


@dataclass(slots=True)
class Reading:
    """Offsets refer to `text`, which is the decoded leaves one after another."""

    leaves: list[Leaf]
    starts: list[int]
    text: str
    folded: str
    values: list[Value] = field(default_factory=list)
    spared: list[Range] = field(default_factory=list)
    """Surrogates and allowed values."""
    surrogates: list[re.Match[str]] = field(default_factory=list)
    public: set[str] = field(default_factory=set)
    """What a key calls a city, a product or an order number, and the options of tools."""
    vocabulary: set[str] = field(default_factory=set)
    """The words that tools and their parameters are named with."""

    def leaf_at(self, offset: int) -> tuple[str, Role]:
        return self.leaves[bisect_right(self.starts, offset) - 1][:2]

    def in_original(self, value: Value) -> Range:
        """A JSON number is only ever replaced whole."""
        index = bisect_right(self.starts, value.start) - 1
        text, role, _, offsets, first = self.leaves[index]
        start, end = (0, len(text)) if role == "number" else (at - self.starts[index] for at in value[:2])
        return offsets[first + start], offsets[first + end]


class Reader:
    def __init__(self, params: ScrubParams, scan: Scan | None) -> None:
        """Without `scan`, only denied values are found."""
        self._marker = Marker(params, scan)
        self._readings: dict[Text, Reading] = {}
        self._remembered = 0

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        """Pass many at once, since the detector works in batches."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._readings]:
            if self._remembered > _REMEMBERED_CHARACTERS:
                self._readings = {text: self._readings[text] for text in texts if text in self._readings}
                self._remembered = 0
            split = [leaves(*text) for text in new]
            for text, its_leaves, marks in zip(new, split, self._marker.marks(split), strict=True):
                self._readings[text] = reading = _reading(its_leaves, marks)
                if text.key == TOOLS:
                    _note_definitions(reading)
                self._remembered += len(text.text) + 100
        return [self._readings[text] for text in texts]


def _reading(found: list[Leaf], marks: list[Marks | None]) -> Reading:
    texts = [leaf[0] for leaf in found]
    starts = list(accumulate([len(text) + len(_BETWEEN_LEAVES) for text in texts], initial=0))
    text = _BETWEEN_LEAVES.join(texts)
    reading = Reading(found, starts, text, fold(text))
    for start, marked in zip(compress(starts, marks), filter(None, marks), strict=True):
        if marked.public:
            reading.public.add(marked.public)
        if marked.values:
            reading.values += [Value(start + each.start, start + each.end, *each[2:]) for each in marked.values]
        if marked.spared or marked.surrogates:
            reading.spared += [(start + first, start + last) for first, last in marked.spared]
            reading.surrogates += marked.surrogates
    return reading


def _note_definitions(reading: Reading) -> None:
    for text, role, (key, *_), *_ in reading.leaves:
        if role == "key" or key == "name":
            reading.vocabulary.update(re.findall("[a-z]+", text))
        elif key == "enum" and re.fullmatch("[a-z_]+", text) and not any(map(is_name, text.split("_"))):
            reading.public.add(squeeze(text))
