"""Records that are scrubbed together, with one numbering."""

from collections import Counter
from collections.abc import Iterable, Sequence

from casemill.scrub.locate import Finder
from casemill.scrub.numbering import Numbering
from casemill.scrub.reading import Reader, Reading, Text
from casemill.scrub.records import Record, map_texts, texts_of
from casemill.scrub.values import Value

_MOST_PASSES = 8


class Draft:
    """One record on its way to being scrubbed."""

    def __init__(self, raw: Record) -> None:
        self.raw = raw
        listed = texts_of(raw)
        self.fields = [field for field, _ in listed]
        self.texts = [text for _, text in listed]
        self.replacements: Counter[tuple[str, str]] = Counter()
        self.surrogates: set[str] = set()

    def result(self) -> Record:
        texts = iter(self.texts)
        return map_texts(self.raw, lambda *_: next(texts).text) if self.replacements else dict(self.raw)


class Rewrite:
    def __init__(self, records: Sequence[Record], numbering: Numbering) -> None:
        self.drafts = [Draft(record) for record in records]
        self.finder = Finder()
        self._numbering = numbering
        self._is_new = True
        self._unsettled = [(draft, index) for draft in self.drafts for index in range(len(draft.texts))]

    def unsettled(self) -> list[Text]:
        return [draft.texts[index] for draft, index in self._unsettled]

    def make_pass(self, readings: Sequence[Reading]) -> None:
        """Replaces what is found in the unsettled texts, of which these are the readings."""
        is_first, self._is_new = self._is_new, False
        learnt = self.finder.learn(readings)
        if is_first:
            self._numbering.reserve(match for reading in readings for match in reading.surrogates)
        changed = []
        for (draft, index), reading in zip(self._unsettled, readings, strict=True):
            if values := self.finder.values_in(reading):
                draft.texts[index] = self._replaced(draft, index, reading, values)
                changed.append((draft, index))
        everything = ((draft, index) for draft in self.drafts for index in range(len(draft.texts)))
        self._unsettled = list(everything) if learnt and not is_first else changed

    def _replaced(self, draft: Draft, index: int, reading: Reading, values: Iterable[Value]) -> Text:
        text, key = draft.texts[index]
        parts: list[str] = []
        done = 0
        for value in values:
            start, end = reading.in_original(value)
            integer = reading.leaf_at(value.start)[1] == "number"
            surrogate = self._numbering.surrogate(value.series, reading.text[value.start : value.end], integer=integer)
            # Two surrogates whose digits touch would read as a third, so the first stands for both values.
            if not (parts and start <= done and (parts[-1][-1] + surrogate[0]).isdigit()):
                parts += (text[done:start], surrogate)
                draft.replacements[value.type, draft.fields[index]] += 1
                draft.surrogates.add(surrogate)
            done = end
        return Text("".join(parts) + text[done:], key)


def settle(rewrites: Sequence[Rewrite], reader: Reader) -> None:
    """Scrubs until nothing more is found, which is why scrubbing twice changes nothing.

    A replacement changes the context of its neighbours, so the detector may see something new in a changed text.
    """
    for _ in range(_MOST_PASSES):
        waiting = [(rewrite, texts) for rewrite in rewrites if (texts := rewrite.unsettled())]
        readings = reader.read([text for _, texts in waiting for text in texts])
        done = 0
        for rewrite, texts in waiting:
            rewrite.make_pass(readings[done : done + len(texts)])
            done += len(texts)
