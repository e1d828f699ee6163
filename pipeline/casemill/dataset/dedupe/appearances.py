"""Where requests appear inside other texts, such as prompts and training data.

A few rare pieces of each request find the texts worth a look, and edit similarity to their best passage decides.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.fuzz import partial_ratio, ratio

from casemill.dataset.dedupe.sketch import Array, chunks, lengths_of, letters_of, mix
from casemill.scrub.surrogates import SURROGATE
from casemill.store.progress import progress

PIECE_BYTES = 8
FEWEST_PIECES, MOST_PIECES = 3, 8
# A shorter request would turn up in any long text by chance, so it counts only as a whole text.
SHORTEST_PASSAGE_BYTES = 24
_FILTER_SHIFT = np.uint64(64 - 24)


class Appearance(NamedTuple):
    request: int
    place: int
    similarity: float


def appearances(requests: Sequence[str], others: Iterable[tuple[int, str]], threshold: float) -> list[Appearance]:
    """For each request that appears, the first place among `others`, which are (place, text)."""
    index = _Index(requests, threshold)
    found: dict[int, Appearance] = {}
    rows = iter(progress(others, "searching", "rows"))
    while batch := list(islice(rows, 2000)):
        for request, row, similarity in index.search(_letters([text for _, text in batch]), found):
            found[request] = Appearance(request, batch[row][0], round(similarity / 100, 3))
    return sorted(found.values())


class _Index:
    def __init__(self, requests: Sequence[str], threshold: float) -> None:
        given = pl.Series(requests, dtype=pl.String)
        self._requests = _letters(given.str.replace_all(SURROGATE, "").to_list())
        # A trigram similarity of 0.8 is about an edit similarity of 0.9. The other text may hold the real values
        # where a request has surrogates, which costs more edits.
        self._least = [50 * (1 + threshold) - 10 * scrubbed for scrubbed in given.str.contains(SURROGATE)]
        self._short = defaultdict(list)
        pieces = []
        for number, request in enumerate(self._requests):
            if len(spelt := request.encode()) >= SHORTEST_PASSAGE_BYTES:
                pieces.append(np.frombuffer(spelt, "<u8", len(spelt) // PIECE_BYTES))
            else:
                pieces.append(np.empty(0, np.uint64))
                self._short[request].append(number)
        self._short.pop("", None)
        self._pieces = _rarest(pieces)
        self._filter = np.zeros(1 << 24, bool)
        self._filter[self._pieces["piece"].to_numpy() >> _FILTER_SHIFT] = True

    def search(self, texts: list[str], known: dict[int, Appearance]) -> Iterator[tuple[int, int, float]]:
        for row, request in sorted([*self._whole(texts), *self._candidates(texts)]):
            wanted, text = self._requests[request], texts[row]
            # partial_ratio looks for the shorter in the longer, and a fragment of a request is no leak.
            compare = partial_ratio if len(text) >= len(wanted) else ratio
            if request not in known and (similarity := compare(wanted, text, score_cutoff=self._least[request])):
                yield request, row, similarity

    def _whole(self, texts: list[str]) -> Iterator[tuple[int, int]]:
        return ((row, request) for row, text in enumerate(texts) for request in self._short.get(text, ()))

    def _candidates(self, texts: list[str]) -> Iterator[tuple[int, int]]:
        spelt = [text.encode() for text in texts]
        sizes = np.array([len(each) for each in spelt])
        for part in chunks(sizes):
            joined = b"".join(spelt[part])
            windows = mix(np.ndarray(len(joined), "<u8", joined + bytes(PIECE_BYTES), strides=(1,)))
            starts = np.flatnonzero(self._filter[windows >> _FILTER_SHIFT])
            rows = part.start + np.searchsorted(np.cumsum(sizes[part]), starts, side="right")
            hits = pl.DataFrame({"row": rows, "piece": windows[starts]}).unique().join(self._pieces, on="piece")
            counts = hits.group_by("row", "request", "needed").len()
            yield from counts.filter(pl.col("len") >= pl.col("needed")).select("row", "request").iter_rows()


def _rarest(pieces: list[Array]) -> pl.DataFrame:
    """The pieces that tell each request from the others, so that a shared template is not taken for a leak."""
    every = pl.DataFrame(
        {
            "request": np.repeat(np.arange(len(pieces)), [len(each) for each in pieces]),
            "piece": mix(np.concatenate([np.empty(0, np.uint64), *pieces])),
        }
    )
    ranked = every.unique().with_columns(sharers=pl.len().over("piece")).sort("sharers", "piece")
    rank, sharers = pl.int_range(pl.len()).over("request"), pl.col("sharers")
    chosen = ranked.filter(rank < MOST_PIECES, (rank < FEWEST_PIECES) | (sharers <= 2 * sharers.min().over("request")))
    return chosen.select("request", "piece", needed=((pl.len() + 1) // 2).over("request"))


def _letters(texts: list[str]) -> list[str]:
    found = []
    for part in chunks(lengths_of(texts)):
        letters, ends = letters_of(texts[part])
        joined = letters.astype("<u4").tobytes().decode("utf-32-le")
        found += [joined[start:end] for start, end in zip([0, *ends.tolist()], ends.tolist(), strict=False)]
    return found
