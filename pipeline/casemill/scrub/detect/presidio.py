"""The built-in detection as recognizers for a Presidio AnalyzerEngine. casemill itself does not import this."""

from typing import Any

from presidio_analyzer import EntityRecognizer, RecognizerResult

from casemill.scrub.detect.detector import Detector
from casemill.scrub.detect.spans import TYPES
from casemill_schemas.params.scrub import ScrubParams


class CasemillRecognizer(EntityRecognizer):
    """Finds casemill's types, or those named. It needs no NLP artifacts, and reads English and Chinese alike."""

    def __init__(
        self, supported_language: str = "en", supported_entities: list[str] | None = None, **options: Any
    ) -> None:
        super().__init__(supported_entities or list(TYPES), supported_language=supported_language, **options)

    def load(self) -> None:
        self._detector = Detector(ScrubParams())

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        wanted = set(entities or TYPES) & set(self.supported_entities)
        (spans,) = self._detector.scan([text])
        return [RecognizerResult(span.type, span.start, span.end, span.score) for span in spans if span.type in wanted]
