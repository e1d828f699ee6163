"""Every recognizer, over a batch of texts."""

from collections.abc import Sequence

from casemill.scrub.detect.folding import as_series, folded
from casemill.scrub.detect.rules import RULES
from casemill.scrub.detect.rules.rule import apply_rules
from casemill.scrub.detect.spans import Span, merged
from casemill_schemas.params.scrub import ScrubParams


class Detector:
    def __init__(self, params: ScrubParams) -> None:
        self._params = params

    def scan(self, texts: Sequence[str]) -> list[list[Span]]:
        found: list[list[Span]] = [[] for _ in texts]
        for row, span in apply_rules(RULES, folded(as_series(texts))):
            found[row].append(span)
        return [merged(spans) for spans in found]
