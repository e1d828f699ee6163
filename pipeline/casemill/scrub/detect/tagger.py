"""Names and addresses: from the network's probabilities to spans."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from casemill.scrub.detect.network import LABELS, shipped_network
from casemill.scrub.detect.spans import ADDRESS, PERSON, Span
from casemill.scrub.detect.tokens import ALL_CAPITALS, DIGIT, SYMBOL, UPPER, Array, Tokens, Traits

_TO_START = {"name": 0.025, "rare word": 0.1, "other": 0.5, "code": 0.9}
"""The probability that some token of a span must reach. For a likely name, a needless mask costs less than a leak."""
_TO_EXTEND = 0.08
_EVERYDAY_RARITY = 4
"""The 4,000 commonest words, which need more evidence even where they are names: bill, max, hey."""
_MONTHS = ("jan", "april", "june", "july", "august")
_SHORTEST_ADDRESS = 5


def tag(texts: Sequence[str], taken: Sequence[Sequence[Span]]) -> Iterator[tuple[int, Span]]:
    """Each find in folded texts, with the number of its text. None reaches into a taken span of another type."""
    network = shipped_network()
    tokens = network.alphabet.split(texts)
    if not len(tokens.start):
        return
    person, address = (network.probabilities(tokens) * ~_inside(tokens, taken)[:, None]).T
    person, address = person * (person >= address), address * (address > person)
    is_word = (tokens.kind != SYMBOL) & (tokens.kind != DIGIT)
    for row, span in _spans(tokens, PERSON, person, is_word & _starts_name(tokens, person), is_word):
        if not _only_looks_like_a_name(texts[row], span):
            yield row, span
    starts_address = is_word & (address >= _TO_START["other"])
    for row, span in _spans(tokens, ADDRESS, address, starts_address, tokens.kind != SYMBOL):
        if span.end - span.start >= _SHORTEST_ADDRESS:
            yield row, span


def _starts_name(tokens: Tokens, person: Array) -> Array:
    at = np.flatnonzero(person >= min(_TO_START.values()))
    traits = Traits(*shipped_network().lexicon.traits_of(tokens.hash[at]).T)
    case, length = tokens.case[at], tokens.end[at] - tokens.start[at]
    is_everyday = (length <= 2) | (traits.rarity > 0) & (traits.rarity <= _EVERYDAY_RARITY)
    is_other = is_everyday | traits.is_common | (traits.place >= 5) | (traits.brand >= 6)
    is_name = (traits.person >= np.where(case == UPPER, 4, 5)) & (traits.lower_case <= 8) & ~is_everyday
    is_code = (case == ALL_CAPITALS) & (length <= 6) & ~(traits.is_name & (length > 3))
    needed = np.select(
        [is_code, (case != ALL_CAPITALS) & is_name | (case == UPPER) & ~is_other, ~is_other],
        [_TO_START["code"], _TO_START["name"], _TO_START["rare word"]],
        _TO_START["other"],
    )
    starts = np.zeros(len(person), bool)
    starts[at] = person[at] >= needed
    return starts


def _only_looks_like_a_name(text: str, span: Span) -> bool:
    """The letters of a code, the Don of "don't", or a month on slight evidence."""
    found, before, after = text[span.start : span.end], text[span.start - 1 : span.start], text[span.end : span.end + 2]
    in_code = re.fullmatch("[A-Z0-9]+", found) and re.search("[0-9]", before + found + after[:1])
    is_month = found.lower() in _MONTHS and span.score < _TO_START["other"]
    return bool(in_code) or is_month or (found.lower(), after.lower()) == ("don", "'t")


def _inside(tokens: Tokens, taken: Sequence[Sequence[Span]]) -> Array:
    covered = np.zeros(len(tokens.letters), bool)
    for offset, spans in zip(tokens.text_starts.tolist(), taken, strict=True):
        for span in spans:
            covered[offset + span.start : offset + span.end] |= span.type not in LABELS
    return covered[tokens.start] | covered[tokens.end - 1]


def _spans(tokens: Tokens, label: str, probability: Array, starts: Array, is_edge: Array) -> Iterator[tuple[int, Span]]:
    """The runs of probable tokens in which one `starts` a span, cut back to the tokens that may be its edge."""
    chosen = np.flatnonzero(starts | (probability >= _TO_EXTEND))
    run = np.cumsum((np.diff(chosen, prepend=-2) > 1) | (np.diff(tokens.row[chosen], prepend=-1) > 0))
    kept = is_edge[chosen] & np.isin(run, run[starts[chosen]])
    chosen, run = chosen[kept], run[kept]
    _, firsts, sizes = np.unique(run, return_index=True, return_counts=True)
    # Thousandths are whole numbers, so their sums do not depend on the batch either.
    scores = np.add.reduceat(np.rint(probability[chosen] * 1000), firsts) // (sizes * 10) / 100
    first, last = chosen[firsts], chosen[firsts + sizes - 1]
    offsets = tokens.text_starts[tokens.row[first]]
    columns = (tokens.row[first], tokens.start[first] - offsets, tokens.end[last] - offsets, np.minimum(scores, 0.99))
    for row, start, end, score in zip(*(column.tolist() for column in columns), strict=True):
        yield row, Span(start, end, label, score)
