"""Records that are scrubbed together, with one numbering."""

from collections import Counter
from collections.abc import Iterable, Sequence

from casemill.scrub.locate import Finder
from casemill.scrub.numbering import Numbering
from casemill.scrub.reading import Reader, Reading, Text
from casemill.scrub.records import Record, map_texts, texts_of
from casemill.scrub.values import DENIED, Value

WITNESS = "witness"
"""The key of a record that is only learnt from, and so uses up no number."""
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


_Slot = tuple[Draft, int]


class Rewrite:
    """Groups of records join in turn, each once those before it have settled.

    So an incident's numbers do not depend on its annotations, which may quote them.
    """

    def __init__(self, groups: Sequence[Sequence[Record]], numbering: Numbering) -> None:
        self._waiting = [[Draft(record) for record in group] for group in groups if group]
        self.drafts = [draft for group in self._waiting for draft in group]
        self.finder = Finder()
        self._numbering = numbering
        self._joined: list[_Slot] = []
        self._unsettled: list[_Slot] = []
        self._passes = 0

    def unsettled(self) -> list[Text]:
        while self._waiting and not self._unsettled:
            self._unsettled = [(draft, index) for draft in self._waiting.pop(0) for index in range(len(draft.texts))]
            self._joined += self._unsettled
            self._passes = 0
        return [draft.texts[index] for draft, index in self._unsettled]

    def make_pass(self, readings: Sequence[Reading]) -> None:
        """Replaces what is found in the unsettled texts, of which these are the readings."""
        is_news_to_others = self.finder.learn(readings) and len(self._unsettled) < len(self._joined)
        self._numbering.reserve(match for reading in readings for match in reading.surrogates if not self._passes)
        found = [
            (slot, reading, values)
            for slot, reading in zip(self._unsettled, readings, strict=True)
            if WITNESS not in slot[0].raw and (values := self.finder.values_in(reading))
        ]
        if any(value.type == DENIED for _, _, values in found for value in values):
            # Denied values come last, so that denying one more leaves the numbers that decisions quote.
            for _, reading, values in found:
                for value in (each for each in values if each.type != DENIED):
                    self._numbering.surrogate(value.series, reading.text[value.start : value.end])
        for (draft, index), reading, values in found:
            draft.texts[index] = self._replaced(draft, index, reading, values)
        self._passes += 1
        changed = list(self._joined) if is_news_to_others else [slot for slot, _, _ in found]
        self._unsettled = changed if self._passes < _MOST_PASSES else []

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
    while waiting := [(rewrite, texts) for rewrite in rewrites if (texts := rewrite.unsettled())]:
        readings = reader.read([text for _, texts in waiting for text in texts])
        done = 0
        for rewrite, texts in waiting:
            rewrite.make_pass(readings[done : done + len(texts)])
            done += len(texts)
