"""Near-duplicate texts: banded MinHash finds candidates, and their exact Jaccard similarity decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Self

import numpy as np

from casemill.dataset.dedupe.similarity import Outlines, jaccard
from casemill.dataset.dedupe.sketch import SIGNATURE_SIZE, Array, Sketches, chunks, mix
from casemill.store.errors import CasemillError

# Each text meets only this many others of a bucket, which keeps templated texts from going quadratic.
WINDOW = 8
LEAST_RECALL = 0.995
# How far a signature's estimate may fall below the threshold before the exact check is spared, in standard errors.
ESTIMATE_ERRORS = 3
_INDEX_BITS = 24
_NO_PAIR = 1 << 2 * _INDEX_BITS


@dataclass(frozen=True)
class Corpus:
    """Distinct texts in the order of their digests, so that nothing depends on the order of the input."""

    texts: Array
    known: Array  # false where only the sketch is left
    signatures: Array

    @classmethod
    def of(cls, texts: Sequence[str], sketches: Sketches) -> tuple[Self, Array]:
        """The corpus, and the place of each sketch in it. Sketches past the end of `texts` have no text."""
        _, first, places = np.unique(sketches.digests, return_index=True, return_inverse=True)
        if len(first) > 1 << _INDEX_BITS:
            raise CasemillError(f"More than {1 << _INDEX_BITS:,} different texts cannot be grouped at once.")
        padded = np.fromiter(chain(texts, repeat(None)), object, len(places))
        return cls(padded[first], first < len(texts), sketches.signatures.take(first, axis=0)), places

    def subset(self, places: Array) -> "Corpus":
        return Corpus(self.texts[places], self.known[places], self.signatures[places])

    def families(self, threshold: float) -> Array:
        """For each text, the first one that a chain of similar texts leads to."""
        labels, outlines = np.arange(len(self.texts)), Outlines(self.texts)
        checked = np.array([_NO_PAIR])
        for left, right in self._candidates(threshold):
            apart = labels[left] != labels[right]
            pairs = np.sort(_pair(left[apart], right[apart]))
            pairs = self._promising(pairs[checked[np.searchsorted(checked, pairs)] != pairs], threshold)
            checked = np.insert(checked, np.searchsorted(checked, pairs), pairs)
            labels = joined(labels, *self._similar(pairs, threshold, outlines))
        return labels

    def pairs(self, threshold: float) -> tuple[Array, Array]:
        """Every similar pair, also those that `families` has no need to check."""
        found = [self._promising(_pair(left, right), threshold) for left, right in self._candidates(threshold)]
        return self._similar(np.unique(np.concatenate(found)), threshold, Outlines(self.texts))

    def _candidates(self, threshold: float) -> Iterator[tuple[Array, Array]]:
        width = _band_width(threshold)
        for start in range(0, SIGNATURE_SIZE - width + 1, width):
            buckets, order = self._buckets(start, width)
            neighbours = np.flatnonzero(buckets[1:] == buckets[:-1])
            yield order[neighbours], order[neighbours + 1]
            further = []
            for distance in range(2, WINDOW + 1):
                neighbours = neighbours[neighbours + distance < len(order)]
                neighbours = neighbours[buckets[neighbours] == buckets[neighbours + distance]]
                further.append((order[neighbours], order[neighbours + distance]))
            left, right = map(np.concatenate, zip(*further, strict=True))
            yield left, right

    def _buckets(self, start: int, width: int) -> tuple[Array, Array]:
        """The texts in the order of one band's hash. Within a bucket, more of the signature puts like ones together."""
        eight = np.ascontiguousarray(self.signatures.take(np.arange(start, start + 8), axis=1, mode="wrap"))
        word = eight.view("<u8")[:, 0]
        bucket = mix(word << np.uint64(64 - 8 * width)) >> np.uint64(36)
        likeness = word >> np.uint64(56) | word >> np.uint64(40) & np.uint64(0xF00)
        keys = bucket << np.uint64(36) | likeness << np.uint64(_INDEX_BITS) | np.arange(len(word), dtype=np.uint64)
        keys.sort()
        return keys >> np.uint64(36), (keys & np.uint64((1 << _INDEX_BITS) - 1)).astype(np.int64)

    def _estimates(self, pairs: Array) -> Array:
        left, right = _sides(pairs)
        agreeing = np.empty(len(pairs), np.uint8)
        for part in chunks(np.full(len(pairs), 16)):
            same = self.signatures.take(left[part], axis=0) == self.signatures.take(right[part], axis=0)
            agreeing[part] = np.bitwise_count(same.view(np.uint64)).sum(axis=1, dtype=np.uint8)
        return agreeing / SIGNATURE_SIZE

    def _promising(self, pairs: Array, threshold: float) -> Array:
        return pairs[self._estimates(pairs) >= threshold - _margin(threshold)]

    def _similar(self, pairs: Array, threshold: float, outlines: Outlines) -> tuple[Array, Array]:
        sides, estimates = np.column_stack(_sides(pairs)), self._estimates(pairs)
        known = self.known[sides].all(axis=1)
        # Without a text only the estimate is left, and a miss would be a leak, so it gets the benefit of the doubt.
        similarity = estimates + _margin(threshold) / 2
        doubtful = known & (estimates < threshold)
        similarity[doubtful] = outlines.at_most(sides[doubtful])
        unsettled = known & (similarity >= threshold)
        similarity[unsettled] = jaccard(self.texts[sides[unsettled]])
        return _sides(pairs[similarity >= threshold])


def _pair(left: Array, right: Array) -> Array:
    return np.minimum(left, right) << _INDEX_BITS | np.maximum(left, right)


def _sides(pairs: Array) -> tuple[Array, Array]:
    return pairs >> _INDEX_BITS, pairs & (1 << _INDEX_BITS) - 1


def _margin(threshold: float) -> float:
    return ESTIMATE_ERRORS * (threshold * (1 - threshold) / SIGNATURE_SIZE) ** 0.5


def joined(labels: Array, left: Array, right: Array) -> Array:
    """`labels` after joining the sets of each pair. A set's label is its lowest member."""
    while (apart := labels[left] != labels[right]).any():
        left, right = labels[left[apart]], labels[right[apart]]
        labels = labels.copy()
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while ((onward := labels[labels]) != labels).any():
            labels = onward
    return labels


def _band_width(threshold: float) -> int:
    """The widest bands, and so the fewest candidates, that still find a pair right at the threshold."""
    return max(width for width in range(1, 9) if (1 - threshold**width) ** (SIGNATURE_SIZE // width) < 1 - LEAST_RECALL)
