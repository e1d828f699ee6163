"""Every recognizer, over a batch of texts."""

from collections.abc import Iterable, Iterator, Sequence

from casemill.scrub.detect.folding import as_series, folded
from casemill.scrub.detect.models import Model
from casemill.scrub.detect.rules import birth, emails, names, numbers, online, phones, secrets
from casemill.scrub.detect.rules.rule import apply_rules
from casemill.scrub.detect.spans import Span, merged
from casemill.scrub.detect.tagger import tag
from casemill_schemas.params.scrub import ScrubParams

RULES = [rule for module in (emails, phones, numbers, secrets, online, birth, names) for rule in module.RULES]
CHARACTERS_AT_ONCE = 1_000_000


class Detector:
    """A text's spans depend on that text alone. Any fault is raised, so a text is never passed as clean by mistake."""

    def __init__(self, params: ScrubParams) -> None:
        self._custom = []
        if params.recognizers:
            from casemill.scrub.detect.custom import CustomRecognizer

            self._custom = [CustomRecognizer(number, entry) for number, entry in enumerate(params.recognizers, 1)]
        self._model = Model(params.model) if params.model else None

    def scan(self, texts: Sequence[str]) -> list[list[Span]]:
        """For each text, its spans in order and without overlaps."""
        return [spans for batch in batches(texts, CHARACTERS_AT_ONCE) for spans in self._scan(batch)]

    def _scan(self, texts: list[str]) -> list[list[Span]]:
        series = folded(as_series(texts))
        plain = series.to_list()
        found: list[list[Span]] = [[] for _ in texts]
        for recognizer in self._custom:
            for spans, text, folded_text in zip(found, texts, plain, strict=True):
                spans += recognizer.find(text, folded_text)
        for row, span in apply_rules(RULES, series):
            found[row].append(span)
        for row, span in list(tag(plain, taken=found)):
            found[row].append(span)
        if self._model:
            for spans, text in zip(found, plain, strict=True):
                spans += self._model.find(text)
        return [merged(spans) if len(spans) > 1 else spans for spans in found]


def batches(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Consecutive texts of about that many characters in all."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
