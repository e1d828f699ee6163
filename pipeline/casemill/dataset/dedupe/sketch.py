"""MinHash sketches of character trigrams.

Ledgers keep these values for good, so every constant here is part of the release format.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casemill.store.progress import progress

Array = NDArray[Any]

SIGNATURE_SIZE = 120
# Keeps the working arrays inside the processor's cache.
CHUNK_CHARACTERS = 200_000

_MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"casemill").digest(2 * SIGNATURE_SIZE), "<u2") | np.uint16(1)
_UNSEEN = 0xFFFFFFFF
_LETTERS = np.full(0x110000, _UNSEEN, np.uint32)


class Sketches(NamedTuple):
    digests: Array  # equal for texts with the same trigrams
    signatures: Array  # a row of SIGNATURE_SIZE bytes for each text


def sketch(texts: Sequence[str]) -> Sketches:
    sketches = Sketches(np.empty(len(texts), np.uint64), np.empty((len(texts), SIGNATURE_SIZE), np.uint8))
    for rows in progress(list(of_like_size(lengths_of(texts))), "comparing texts", "parts"):
        hashes, counts = trigrams([texts[row] for row in rows.tolist()])
        starts = np.cumsum(counts) - counts
        sketches.digests[rows] = np.add.reduceat(hashes, starts)
        sketches.signatures[rows] = _min_hashes(hashes, starts, counts)
    return sketches


def lengths_of(texts: Iterable[str]) -> Array:
    return np.fromiter(map(len, texts), np.int64)


def of_like_size(sizes: Array) -> Iterator[Array]:
    """The items' numbers, in chunks that have about CHUNK_CHARACTERS when all are padded to the size of the largest."""
    rows = np.argsort(-sizes, kind="stable")
    while len(rows):
        count = CHUNK_CHARACTERS // (sizes[rows[0]] + 1) + 1
        yield rows[:count]
        rows = rows[count:]


def chunks(sizes: Array) -> Iterator[slice]:
    """Runs of items that together have about CHUNK_CHARACTERS."""
    chunk_of = np.cumsum(sizes + 1) // CHUNK_CHARACTERS
    starts = np.flatnonzero(np.diff(chunk_of, prepend=-1)).tolist()
    return (slice(start, end) for start, end in pairwise([*starts, len(sizes)]))


def letters_of(texts: Sequence[str]) -> tuple[Array, Array]:
    """The code points of the texts' letters and digits in plain width and lower case, and where each text ends."""
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    letters = _folded(np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4"))
    kept = np.flatnonzero(letters != 0)
    return letters.take(kept), np.searchsorted(kept, np.cumsum(lengths_of(texts)))


def trigrams(texts: Sequence[str]) -> tuple[Array, Array]:
    """The hashed trigrams of the texts' letters and digits, end to end, and how many each text has: at least one."""
    letters, ends = letters_of(texts)
    lengths = np.diff(ends, prepend=0)
    letters = np.append(letters, [0, 0]).astype(np.uint64)
    packed = letters[:-2] << np.uint64(42) | letters[1:-1] << np.uint64(21) | letters[2:]
    within_a_text = np.ones(len(packed), bool)
    within_a_text[ends[lengths >= 1] - 1] = within_a_text[ends[lengths >= 2] - 2] = False
    packed, counts = packed[within_a_text], np.maximum(lengths - 2, 0)
    if len(short := np.flatnonzero(counts == 0)):
        packed = np.insert(packed, np.cumsum(counts)[short], [_whole(texts[row]) for row in short.tolist()])
    return mix(packed), np.maximum(counts, 1)


def mix(values: Array) -> Array:
    """A fixed 64-bit mixer; a library's own hash may change with its next release."""
    values = values * np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(32)
    values *= np.uint64(0xD6E8FEB86659FD93)
    values ^= values >> np.uint64(32)
    return values


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _folded(points: Array) -> Array:
    """Each code point in its plain width and lower case, or 0 if it is no letter or digit."""
    letters = _LETTERS.take(points)
    if letters.max(initial=0) == _UNSEEN:
        for point in np.unique(points[letters == _UNSEEN]).tolist():
            _LETTERS[point] = _letter(chr(point))
        return _LETTERS.take(points)
    return letters


@cache
def _letter(character: str) -> int:
    plain = unicodedata.normalize("NFKC", character)
    folded = (plain if len(plain) == 1 else character).casefold()[0]
    return ord(folded) if unicodedata.category(folded)[0] in "LMN" and folded != "\ufe0f" else 0


def _whole(text: str) -> np.uint64:
    """What stands in for the trigrams of a text too short to have any."""
    letters = "".join(chr(code) for code in map(_letter, text) if code)
    return np.uint64(stable_hash(letters or "".join(text.split())))


def _min_hashes(hashes: Array, starts: Array, counts: Array) -> Array:
    """Texts of like length are padded into columns, so that NumPy takes 16-bit minimums with vector instructions."""
    odd = hashes.astype(np.uint16) | np.uint16(1)
    columns = odd.take(starts + np.minimum(np.arange(counts.max())[:, None], counts - 1))
    if len(columns) > len(counts) * 16:
        columns = np.asfortranarray(columns)
    permuted, least = np.empty_like(columns), np.empty((SIGNATURE_SIZE, len(counts)), np.uint16)
    for multiplier, row in zip(_MULTIPLIERS, least, strict=True):
        np.multiply(columns, multiplier, out=permuted).min(axis=0, out=row)
    return (least >> 1).astype(np.uint8).T
