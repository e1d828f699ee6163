"""Has the detector look at leaves, in batches, and remembers the outcome."""

import re
from collections.abc import Callable, Iterator, Sequence

from casemill.scrub.blobs import blobs_in
from casemill.scrub.detect.spans import Span
from casemill.scrub.lists import listed
from casemill.scrub.marks import Marks, marks_of
from casemill.scrub.structure import Leaf
from casemill.scrub.weighing import KEY, LABEL, meaning_of, weighed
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
        meaning_at = meaning_of if self._scan else lambda *_: None
        passages = [
            [(text, KEY if role == "key" else meaning_at(text, place)) for text, role, place, _, _ in leaves]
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
        parts = [_paragraphs(*passage, its_blobs) for passage, its_blobs in zip(passages, blobs, strict=True)]
        if new := list({part: None for its_parts in parts for _, part in its_parts if part not in self._paragraphs}):
            self._paragraphs.update(zip(new, map(tuple, scan(new)), strict=True))
        for (text, meaning), its_blobs, its_parts in zip(passages, blobs, parts, strict=True):
            found = [
                Span(max(start + span.start, 0), start + span.end, span.type, span.score)
                for start, part in its_parts
                for span in self._paragraphs[part]
                if start + span.end > 0
            ]
            yield its_blobs + weighed(text, meaning, found)


def _paragraphs(text: str, meaning: str | None, blobs: Sequence[Span]) -> list[tuple[int, str]]:
    """What the detector is given, and where each part starts. Paragraphs repeat far more often than messages do."""
    if not blobs and "\n" not in text:
        label = meaning if meaning and meaning.endswith(LABEL) else ""
        return [(-len(label), label + text)]
    gaps = sorted([*(blob[:2] for blob in blobs), *(each.span() for each in _BREAK.finditer(text))])
    edges = zip([0, *(end for _, end in gaps)], [*(start for start, _ in gaps), len(text)], strict=True)
    return [(start, text[start:end]) for start, end in edges if end > start]
