"""The similarity scores of old graders, from 0 to 1."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from casemill_schemas.legacy_criteria import Metric

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


@cache
def _bleu() -> Any:
    from sacrebleu.metrics.bleu import BLEU

    return BLEU(effective_order=True)


def sentence_bleu(output: str, references: Sequence[str]) -> float:
    """From 0 to 100, as sacreBLEU gives it."""
    return _bleu().sentence_score(output, references).score


def similarity(metric: Metric, output: str, reference: str) -> float:
    from rapidfuzz import fuzz
    from rapidfuzz.distance import LCSseq

    if metric == "fuzzy_match":
        return fuzz.ratio(output, reference) / 100
    if metric == "bleu":
        return round(sentence_bleu(output, [reference]) / 100, 9)
    ours, theirs = _WORD.findall(output.lower()), _WORD.findall(reference.lower())
    if metric == "rouge_l":
        return 2 * LCSseq.similarity(ours, theirs) / (len(ours) + len(theirs) or 1)
    sizes = range(1, 5) if metric == "gleu" else [int(metric[-1])]
    said, wanted = _ngrams(ours, sizes), _ngrams(theirs, sizes)
    whole = max(said.total(), wanted.total()) if metric == "gleu" else (said.total() + wanted.total()) / 2
    return (said & wanted).total() / (whole or 1)


def _ngrams(words: list[str], sizes: Sequence[int]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + size]) for size in sizes for start in range(len(words) - size + 1))
