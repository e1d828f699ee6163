"""A pattern for one kind of identifier, and how many of them run over many texts."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from casemill.scrub.detect.spans import SURE, Span

Match = re.Match[str]

_LONGEST_LABEL = 100
_ASSERTION = re.compile(r"\(\?<?[=!](?:\\.|\[(?:\\.|[^]\\])*]|[^()\\[])*\)|(\\[^b])|\\b")
_ASCII_CLASSES = {r"\d": "[0-9]", r"\w": "[0-9A-Za-z_]", r"\s": r"[\t-\r ]"}


@dataclass(frozen=True)
class Rule:
    """`pattern` must suit both Python and Rust, apart from look-arounds, which may not hold groups.

    Its group `value`, or else its whole match, is the identifier. Classes and word boundaries are ASCII, so that they
    work beside Chinese. Repeats are bounded or anchored, which keeps the time linear.
    """

    type: str
    pattern: str
    judge: Callable[[Match], float] = lambda _: SURE
    """The score of a match, or 0 to drop it."""
    hard: bool = False
    """Whether a match that is judged certain is a hard identifier."""

    @cached_property
    def sieve(self) -> str:
        """The pattern without its assertions. It matches wherever the pattern does, and Polars runs it far faster."""
        return _ASSERTION.sub(
            lambda found: _ASCII_CLASSES.get(found[1], found[1] or ""), self.pattern.replace("?P<value>", "?:")
        )

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def find(self, text: str, sieved: Iterable[str]) -> Iterator[Span]:
        """`sieved` are the sieve's matches in the text. Each match of the pattern starts inside one of them."""
        group = self._compiled.groupindex.get("value", 0)
        position = end = 0
        for part in sieved:
            first = text.index(part, end)
            position, end = max(position, first), first + len(part)
            while position < end:
                if not (match := self._compiled.match(text, position)):
                    position += 1
                    continue
                start, position = match.span(group)
                if score := self.judge(match):
                    yield Span(start, position, self.type, score)
                elif match.start() < start > position - _LONGEST_LABEL:
                    # What was taken for a value may be the next label, as in `secret access_key=...`.
                    position = start


def apply_rules(rules: Sequence[Rule], texts: pl.Series) -> Iterator[tuple[int, Span]]:
    """Each find in folded texts, with the number of its text."""
    # One pass for each type first: Polars keeps only a few dozen patterns compiled.
    for kind in dict.fromkeys(rule.type for rule in rules):
        alike = [rule for rule in rules if rule.type == kind]
        rows = texts.str.contains("|".join(f"(?:{rule.sieve})" for rule in alike)).arg_true()
        if rows.is_empty():
            continue
        candidates = texts.gather(rows)
        numbered = list(zip(rows.to_list(), candidates.to_list(), strict=True))
        for rule in alike:
            sieved = candidates.str.extract_all(rule.sieve)
            hits = sieved.list.len().cast(pl.Boolean).arg_true()
            for hit, parts in zip(hits.to_list(), sieved.gather(hits).to_list(), strict=True):
                row, text = numbered[hit]
                yield from ((row, span) for span in rule.find(text, parts))
