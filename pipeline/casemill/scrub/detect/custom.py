"""Users' recognizers, in Presidio's YAML form.

They run here rather than in Presidio, which takes a second to import and skips a pattern that times out.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import regex
from pydantic import Field, ValidationError

from casemill.scrub.detect.spans import Span
from casemill.store.documents import explain
from casemill.store.errors import CasemillError, suggest
from casemill_schemas.base import Contract, Texts

SECONDS_PER_PATTERN = 10
WEAK = 0.3
"""A pattern that scores less counts only near one of its recognizer's context words, if it has any."""
_CONTEXT_REACH = 60


class _Pattern(Contract):
    name: str = ""
    regex: str
    score: float = Field(1, gt=0, le=1)


class _Language(Contract):
    language: str
    context: Texts = Field(default_factory=list)


class _Entry(Contract):
    name: str = ""
    type: Literal["custom", "predefined"] = "custom"
    enabled: bool = True
    supported_entity: str | None = None
    supported_entities: Texts = Field(default_factory=list)
    patterns: list[_Pattern] = Field(default_factory=list)
    deny_list: Texts = Field(default_factory=list)
    context: Texts = Field(default_factory=list)
    supported_languages: list[str | _Language] | None = None
    global_regex_flags: int = regex.DOTALL | regex.MULTILINE | regex.IGNORECASE
    # Accepted so that an entry can be pasted as it is. Every recognizer runs on every text.
    supported_language: str | None = None
    deny_list_score: float | None = None
    country_code: str | None = None
    version: str | None = None


class CustomRecognizer:
    def __init__(self, number: int, settings: Mapping[str, object]) -> None:
        self._where = f"params.yaml: scrub.recognizers, entry {number}"
        try:
            entry = _Entry.model_validate(settings)
        except ValidationError as error:
            raise CasemillError(f"{self._where}: {explain(error.errors()[0], _Entry)}") from None
        self._context = entry.context + [
            word for each in entry.supported_languages or () if isinstance(each, _Language) for word in each.context
        ]
        self._is_valid: Callable[[str], bool | None] = lambda _: None
        self._type = entry.supported_entity or next(iter(entry.supported_entities), "")
        patterns = [(each.regex, each.score) for each in entry.patterns]
        if entry.deny_list:
            longest_first = sorted(entry.deny_list, key=len, reverse=True)
            patterns.append((rf"(?<!\w)(?:{'|'.join(map(regex.escape, longest_first))})(?!\w)", 1))
        if entry.type == "predefined":
            patterns += self._adopt(entry.name)
        if not self._type or not patterns:
            raise CasemillError(f"{self._where} needs supported_entity, and patterns or a deny_list.")
        self._patterns = [
            (*self._compile(text, entry.global_regex_flags), score) for text, score in patterns if entry.enabled
        ]

    def _adopt(self, name: str) -> list[tuple[str, float]]:
        """Takes over the patterns, checksum and context words of one of Presidio's own recognizers."""
        from presidio_analyzer import PatternRecognizer, predefined_recognizers

        # EmailRecognizer would fetch the public suffix list, and the others that are left out are more than patterns.
        usable: dict[str, Any] = {
            each: kind
            for each, kind in vars(predefined_recognizers).items()
            if getattr(kind, "analyze", None) is PatternRecognizer.analyze and each != "EmailRecognizer"
        }
        if name not in usable:
            raise CasemillError(
                f"{self._where}: {name} is not a pattern recognizer that can be added. {suggest(name, usable)}"
            )
        stock = usable[name]()
        self._type = self._type or stock.supported_entities[0]
        self._context = self._context or stock.context or []
        self._is_valid = lambda value: False if stock.invalidate_result(value) else stock.validate_result(value)
        return [(each.regex, each.score) for each in stock.patterns]

    def _compile(self, pattern: str, flags: int) -> tuple[Any, Any]:
        """As written, and with ASCII word boundaries, which also hold beside Chinese."""
        try:
            return regex.compile(pattern, flags), regex.compile(pattern, flags & ~regex.UNICODE | regex.ASCII)
        except (regex.error, ValueError) as error:
            raise CasemillError(f"{self._where}: a regex is not valid: {error}.") from None

    def find(self, text: str, folded: str) -> Iterator[Span]:
        for as_written, for_ascii, score in self._patterns:
            yield from self._find(as_written, score, text)
            if text != folded or not text.isascii():
                yield from self._find(for_ascii, score, folded)

    def _find(self, pattern: Any, score: float, text: str) -> Iterator[Span]:
        try:
            matches = list(pattern.finditer(text, timeout=SECONDS_PER_PATTERN))
        except TimeoutError:
            advice = "Rewrite it without nested repeats such as (a+)+."
            raise CasemillError(
                f"{self._where}: a regex ran for over {SECONDS_PER_PATTERN} s on one text. {advice}"
            ) from None
        for match in matches:
            valid = self._is_valid(match[0]) if match[0] else False
            if valid or (valid is None and (score >= WEAK or self._has_context(match))):
                yield Span(match.start(), match.end(), self._type)

    def _has_context(self, match: Any) -> bool:
        around = match.string[max(0, match.start() - _CONTEXT_REACH) : match.end() + _CONTEXT_REACH].lower()
        return not self._context or any(word.lower() in around for word in self._context)
