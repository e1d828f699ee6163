"""Duplicates among plain texts, for tables that are not in a workspace."""

from collections.abc import Sequence

import numpy as np

from casemill.dataset.dedupe.near import Corpus
from casemill.dataset.dedupe.sketch import sketch
from casemill.dataset.dedupe.wording import folded, unnumbered


def find_duplicates(texts: Sequence[str], threshold: float) -> tuple[list[int], list[int | None]]:
    """For each text, the first row of its group, and the earlier row that it repeats exactly. A blank repeats none."""
    plain = unnumbered(texts)
    corpus, places = Corpus.of(plain, sketch(plain))
    _, first_rows, family = np.unique(corpus.families(threshold)[places], return_index=True, return_inverse=True)
    groups: list[int] = first_rows[family].tolist()
    repeats: list[int | None] = [None] * len(texts)
    first_with: dict[str, int] = {}
    for row in np.flatnonzero(np.bincount(places)[places] > 1).tolist():
        if not (key := folded(texts[row])):
            groups[row] = row
        elif (first := first_with.setdefault(key, row)) != row:
            repeats[row] = first
    return groups, repeats
