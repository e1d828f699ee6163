"""What can be known of one text by itself. Each distinct text, and each distinct leaf, is examined once."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from casemill.scrub import evidence
from casemill.scrub.detect.spans import CERTAIN, Span
from casemill.scrub.lists import listed
from casemill.scrub.marks import Marks, blobs_in, marks_of
from casemill.scrub.spelling import fold, squeeze
from casemill.scrub.structure import Leaf, leaves
from casemill.scrub.values import Value
from casemill_schemas.params.scrub import ScrubParams

Scan = Callable[[Sequence[str]], list[list[Span]]]
BETWEEN_LEAVES = "\n\0\n"
_REMEMBERED_CHARACTERS = 6_000_000
# After a full stop or the like only: a label, or the first line of a key, says what the next paragraph is.
_BREAK = re.compile(r"\n(?<=[.!。！]\n)\n*")
_FIELD_NAME = re.compile(r"[A-Za-z_]+")


class Text(NamedTuple):
    text: str
    key: str = ""
    """What the text is, if that says something about it."""


@dataclass
class Reading:
    """Offsets refer to `text`, which is the decoded leaves one after another."""

    leaves: list[Leaf]
    starts: list[int] = field(default_factory=list)
    text: str = ""
    folded: str = ""
    values: list[Value] = field(default_factory=list)
    spared: list[tuple[int, int]] = field(default_factory=list)
    """Surrogates and allowed values."""
    surrogates: list[re.Match[str]] = field(default_factory=list)
    public: set[str] = field(default_factory=set)

    def leaf_at(self, offset: int) -> tuple[Leaf, int]:
        index = bisect_right(self.starts, offset) - 1
        return self.leaves[index], self.starts[index]

    def in_original(self, value: Value) -> tuple[int, int]:
        leaf, start = self.leaf_at(value.start)
        return leaf.offsets[value.start - start], leaf.offsets[value.end - start]


class _Passage(NamedTuple):
    """A leaf, with as much of its place as changes what is found in it."""

    text: str
    meaning: str | None
    is_key: bool


class Reader:
    def __init__(self, params: ScrubParams, scan: Scan | None) -> None:
        """Without `scan`, only denied values are found."""
        self._scan = scan
        self._allow, self._deny = listed(tuple(params.allow)), listed(tuple(params.deny))
        self._readings: dict[Text, Reading] = {}
        self._marks: dict[_Passage, Marks | None] = {}
        self._paragraphs: dict[str, list[Span]] = {}
        self._remembered = 0

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        """Pass many at once, since the detector works in batches."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._readings]:
            if self._remembered > _REMEMBERED_CHARACTERS:
                self._readings, self._marks, self._paragraphs, self._remembered = {}, {}, {}, 0
                return self.read(texts)
            self._examine(new)
        return [self._readings[text] for text in texts]

    def _examine(self, texts: list[Text]) -> None:
        split = [leaves(*text) for text in texts]
        passages = [[self._passage(leaf) for leaf in found] for found in split]
        new = {each: None for listed in passages for each in listed if each not in self._marks}
        for passage, found in zip(new, self._detect(list(new)), strict=True):
            marks = marks_of(passage.text, passage.meaning, found, self._allow, self._deny)
            self._marks[passage] = marks if any(marks) else None
        for text, found_leaves, its_passages in zip(texts, split, passages, strict=True):
            self._readings[text] = self._reading(found_leaves, its_passages)
            self._remembered += len(text.text) + 30 * len(found_leaves)

    def _passage(self, leaf: Leaf) -> _Passage:
        if leaf.role == "key" or not leaf.place.key or self._scan is None:
            return _Passage(leaf.text, None, leaf.role == "key")
        meaning = evidence.meaning_of(leaf.place)
        return _Passage(leaf.text, meaning if meaning and evidence.fits(meaning, leaf.text) else None, False)

    def _detect(self, passages: list[_Passage]) -> Iterator[list[Span]]:
        if self._scan is None:
            yield from ([] for _ in passages)
            return
        blobs = [list(blobs_in(passage.text)) for passage in passages]
        parts = [list(_paragraphs(passage.text, its)) for passage, its in zip(passages, blobs, strict=True)]
        if new := list({part: None for its in parts for _, part in its if part not in self._paragraphs}):
            self._paragraphs.update(zip(new, self._scan(new), strict=True))
        for passage, its_blobs, its_parts in zip(passages, blobs, parts, strict=True):
            yield its_blobs + [
                span._replace(start=start + span.start, end=start + span.end)
                for start, part in its_parts
                for span in self._paragraphs[part]
                if not (passage.is_key and span.score < CERTAIN and _FIELD_NAME.fullmatch(part))
            ]

    def _reading(self, found: list[Leaf], passages: list[_Passage]) -> Reading:
        reading = Reading(found, text=BETWEEN_LEAVES.join([leaf.text for leaf in found]))
        reading.folded = fold(reading.text)
        start = 0
        for passage in passages:
            reading.starts.append(start)
            if passage.meaning == evidence.PUBLIC:
                reading.public.add(squeeze(passage.text))
            if marks := self._marks[passage]:
                reading.values += [Value(start + each.start, start + each.end, *each[2:]) for each in marks.values]
                reading.spared += [(start + first, start + last) for first, last in marks.spared]
                reading.surrogates += marks.surrogates
            start += len(passage.text) + len(BETWEEN_LEAVES)
        return reading


def _paragraphs(text: str, blobs: Iterable[Span]) -> Iterator[tuple[int, str]]:
    """What the detector is given, and where each part starts. Paragraphs repeat far more often than messages do."""
    start = 0
    for end, after in sorted([*(blob[:2] for blob in blobs), *(each.span() for each in _BREAK.finditer(text))]):
        if end > start:
            yield start, text[start:end]
        start = after
    if start < len(text):
        yield start, text[start:]
