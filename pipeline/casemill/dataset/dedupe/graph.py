"""Sets of cases that text and links tie together, and the cases that would tie both splits together."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from casemill.dataset.dedupe.near import Corpus, joined
from casemill.dataset.dedupe.sketch import Array


def components(nodes: pl.DataFrame, families: Array) -> Array:
    """A label for each row, shared by rows whose `text` is of one family or whose `links` overlap."""
    rows = nodes.select("links", family=pl.Series(families[nodes["text"].to_numpy()])).with_row_index()
    labels = np.arange(nodes.height)
    for keys in (rows.select("index", key="family"), rows.select("index", key="links").explode("key")):
        edges = keys.select("index", first=pl.col("index").min().over("key"))
        labels = joined(labels, edges["index"].to_numpy(), edges["first"].to_numpy())
    return labels


def group_within_splits(nodes: pl.DataFrame, corpus: Corpus, threshold: float) -> pl.DataFrame:
    """Adds `component`, and `linked`: a case of each split, on the rows that would link them and must be held.

    A row that is `gone` is what the ledger remembers of a retired case, or of the earlier text of an edited one.
    Released cases come before new ones, and among them the `edited` ones last, so whatever made the link is held.
    """
    nodes = nodes.with_columns(component=components(nodes, corpus.families(threshold)), linked=pl.lit(None, pl.String))
    spans = (pl.col("split").min() != pl.col("split").max()).over("component").fill_null(False)
    if (disputed := nodes.filter(spans)).is_empty():
        return nodes
    disputed = disputed.sort(
        pl.col("released").is_null(), "gone", "edited", "split", "case_id", "text", nulls_last=True
    )
    sides = _Sides(disputed["split"].to_list(), disputed["case_id"].to_list())
    linked = [
        sides.admit(row, keys, may_be_held=not gone)
        for row, (keys, gone) in enumerate(zip(_keys(disputed, corpus, threshold), disputed["gone"], strict=True))
    ]
    settled = disputed.with_columns(
        component=pl.Series([-1 - sides.root(row) for row in range(disputed.height)]),
        linked=pl.Series(linked, dtype=pl.String),
    )
    return pl.concat([nodes.filter(~spans), settled])


def _keys(nodes: pl.DataFrame, corpus: Corpus, threshold: float) -> Iterator[list[object]]:
    """For each row, the keys that it shares with the rows it is directly tied to."""
    texts = np.unique(nodes["text"].to_numpy())
    similar = defaultdict(list)
    for pair in zip(*(texts[side].tolist() for side in corpus.subset(texts).pairs(threshold)), strict=True):
        for text in pair:
            similar[text].append(pair)
    return ([(text,), *similar[text], *links] for text, links in nodes.select("text", "links").iter_rows())


class _Sides:
    """Disjoint sets that never join a dev case to a holdout case. Whoever comes first has its way."""

    def __init__(self, splits: list[str | None], names: list[str]) -> None:
        self._splits = splits
        self._names = names
        self._parents = list(range(len(splits)))
        self._holders: dict[object, list[int]] = defaultdict(list)

    def root(self, row: int) -> int:
        while (parent := self._parents[row]) != row:
            self._parents[row] = self._parents[parent]
            row = parent
        return row

    def admit(self, row: int, keys: list[object], *, may_be_held: bool) -> str | None:
        """Joins the row to its neighbours, or names the cases of both splits that it would link."""
        neighbours = sorted({holder for key in keys for holder in self._holders[key]} | {row})
        by_split = {self._splits[self.root(each)]: each for each in reversed(neighbours)}
        if "dev" in by_split and "holdout" in by_split:
            if may_be_held:
                return f"{self._names[by_split['dev']]} (dev) and {self._names[by_split['holdout']]} (holdout)"
            neighbours = [each for each in neighbours if self._splits[self.root(each)] == self._splits[row]]
        # Rows with a split come first, so the lowest root carries the split if any has one.
        roots = {self.root(each) for each in neighbours}
        for root in roots:
            self._parents[root] = min(roots)
        for key in keys:
            if all(self.root(holder) != self.root(row) for holder in self._holders[key]):
                self._holders[key].append(row)
        return None
