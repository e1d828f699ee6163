"""The exact Jaccard similarity of texts' sets of trigrams, and a bound on it that costs less."""

import numpy as np

from casemill.dataset.dedupe.sketch import Array, chunks, lengths_of, of_like_size, trigrams

_OUTLINE_BITS = 1024
_PADDING = ~np.uint64(0)


def jaccard(pairs: Array) -> Array:
    """For each row of two texts."""
    similarity = np.empty(len(pairs))
    for rows in of_like_size(lengths_of(pairs[:, 0]) + lengths_of(pairs[:, 1])):
        hashes, counts = trigrams(pairs[rows].ravel().tolist())
        # The lowest bit is made to say which text of its pair a trigram is from.
        hashes &= ~np.uint64(1)
        hashes |= np.repeat(np.arange(len(counts), dtype=np.uint64) % 2, counts)
        changes = _changes(hashes, counts[::2] + counts[1::2])
        similarity[rows] = _count(changes == 1) / _count(changes > 1)
    return similarity


class Outlines:
    """For each text that is asked about, how many trigrams it has, and a bit set for each.

    A text may resemble many others a little, and with these it is read once rather than once for each.
    """

    def __init__(self, texts: Array) -> None:
        self._texts = texts
        self._distinct = np.zeros(len(texts), np.int64)  # 0 until a text is outlined
        self._bits = np.zeros((len(texts), _OUTLINE_BITS // 64), np.uint64)

    def at_most(self, pairs: Array) -> Array:
        """What the similarity cannot exceed, for each row of two texts' numbers."""
        new = np.unique(pairs[self._distinct[pairs] == 0])
        for rows in of_like_size(lengths_of(self._texts[new])):
            self._distinct[new[rows]], self._bits[new[rows]] = _outlines(self._texts[new[rows]])
        distinct, lacking = self._distinct[pairs.T], np.empty(pairs.T.shape, np.int16)
        for part in chunks(np.full(len(pairs), _OUTLINE_BITS // 16)):
            bits = self._bits.take(pairs[part].T, axis=0)
            # A bit that only one text has stands for at least one trigram that the other lacks.
            lacking[:, part] = np.bitwise_count(bits & ~bits[::-1]).sum(axis=2, dtype=np.int16)
        shared: Array = (distinct - lacking).min(axis=0)
        return shared / (distinct[0] + distinct[1] - shared)


def _outlines(texts: Array) -> tuple[Array, Array]:
    hashes, counts = trigrams(texts.tolist())
    bits = np.zeros(len(texts) * _OUTLINE_BITS, bool)
    bits[np.repeat(np.arange(len(texts)) * _OUTLINE_BITS, counts) + (hashes.view(np.int64) & _OUTLINE_BITS - 1)] = True
    return _count(_changes(hashes, counts) > 1), np.packbits(bits).view(np.uint64).reshape(len(texts), -1)


def _changes(hashes: Array, counts: Array) -> Array:
    """Sorts each run of hashes in a row of its own, and gives the bits in which each differs from the next."""
    rows = np.full((len(counts), counts.max() + 1), _PADDING)
    rows[np.arange(rows.shape[1]) < counts[:, None]] = hashes
    rows.sort(axis=1)
    return rows[:, 1:] ^ rows[:, :-1]


def _count(marks: Array) -> Array:
    counts: Array = marks.sum(axis=1, dtype=np.int32)
    return counts
