"""Has the detector look at leaves, in batches, and remembers the outcome."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from casemill.scrub import evidence
from casemill.scrub.answers import ANSWER
from casemill.scrub.detect.spans import Span
from casemill.scrub.lists import listed
from casemill.scrub.marks import KEY, Marks, blobs_in, marks_of, weighed
from casemill.scrub.structure import Leaf, Place
from casemill_schemas.params.scrub import ScrubParams

Scan = Callable[[Sequence[str]], list[list[Span]]]
_Passage = tuple[str, str | None]
"""A leaf's text, and what its place means for it."""

_REMEMBERED_CHARACTERS = 30_000_000
# After a full stop or the like only: a label, or the first line of a key, says what the next paragraph is.
_BREAK = re.compile(r"\n(?<=[.!。！]\n)\n*")


class Marker:
    def __init__(self, params: ScrubParams, scan: Scan | None) -> None:
        self._scan = scan
        self._allow, self._deny = listed(tuple(params.allow)), listed(tuple(params.deny))
        self._marks: dict[_Passage, Marks | None] = {}
        self._paragraphs: dict[str, Sequence[Span]] = {}
        self._remembered = 0

    def marks(self, texts: Sequence[Sequence[Leaf]]) -> list[list[Marks | None]]:
        if self._remembered > _REMEMBERED_CHARACTERS:
            self._marks, self._paragraphs, self._remembered = {}, {}, 0
        meaning_of = _meaning_of if self._scan else lambda *_: None
        passages = [
            [(text, KEY if role == "key" else meaning_of(text, place)) for text, role, place, _, _ in leaves]
            for leaves in texts
        ]
        known = self._marks
        new = list({each: None for listed in passages for each in listed if each not in known})
        for (text, meaning), found in zip(
            new, self._detect(new, self._scan) if self._scan else [()] * len(new), strict=True
        ):
            known[text, meaning] = marks_of(text, meaning, found, self._allow, self._deny)
            self._remembered += len(text) + 150
        return [list(map(known.__getitem__, listed)) for listed in passages]

    def _detect(self, passages: list[_Passage], scan: Scan) -> Iterator[list[Span]]:
        blobs = [blobs_in(text) for text, _ in passages]
        parts = [_paragraphs(text, its_blobs) for (text, _), its_blobs in zip(passages, blobs, strict=True)]
        if new := list({part: None for its_parts in parts for _, part in its_parts if part not in self._paragraphs}):
            self._paragraphs.update(zip(new, map(tuple, scan(new)), strict=True))
        for (text, meaning), its_blobs, its_parts in zip(passages, blobs, parts, strict=True):
            found = [
                Span(start + span.start, start + span.end, span.type, span.score)
                for start, part in its_parts
                for span in self._paragraphs[part]
            ]
            yield its_blobs + weighed(text, meaning, found)


def _meaning_of(text: str, place: Place) -> str | None:
    key, parent, siblings = place
    if ANSWER in key:
        return key
    meaning = (
        evidence.meaning_of_name(parent, siblings) if key in ("name", "Name") else evidence.meaning_of(key, parent)
    )
    return meaning if meaning and evidence.fits(meaning, text) else None


def _paragraphs(text: str, blobs: Iterable[Span]) -> list[tuple[int, str]]:
    """What the detector is given, and where each part starts. Paragraphs repeat far more often than messages do."""
    if not blobs and "\n" not in text:
        return [(0, text)]
    gaps = sorted([*(blob[:2] for blob in blobs), *(each.span() for each in _BREAK.finditer(text))])
    edges = zip([0, *(end for _, end in gaps)], [*(start for start, _ in gaps), len(text)], strict=True)
    return [(start, text[start:end]) for start, end in edges if end > start]
