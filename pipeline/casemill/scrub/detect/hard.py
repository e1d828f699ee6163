"""Real-looking e-mails, phones, cards, national ids and secrets: what no dataset may hold."""

import polars as pl

from casemill.scrub.detect.folding import as_series, folded
from casemill.scrub.detect.rules import emails, numbers, phones, secrets
from casemill.scrub.detect.rules.rule import apply_rules
from casemill.scrub.detect.spans import CERTAIN, Span, merged

_HARD_RULES = [rule for module in (emails, phones, numbers, secrets) for rule in module.RULES if rule.hard]


def hard_identifiers(text: str) -> list[Span]:
    return hard_identifiers_by_row(as_series([text])).get(0, [])


def hard_identifiers_by_row(texts: pl.Series) -> dict[int, list[Span]]:
    """The finds of each row that has any. JSON text may be passed as it is."""
    found: dict[int, list[Span]] = {}
    for row, span in apply_rules(_HARD_RULES, folded(texts)):
        if span.score == CERTAIN:
            found.setdefault(row, []).append(span)
    return {row: merged(found[row]) for row in sorted(found)}
