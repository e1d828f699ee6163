"""Moves single groups between the splits until every slice is near the holdout share.

A case lies in a dozen slices at once, so no stratified draw balances them all. This local search moves few groups,
which keeps most cases where they were as the dataset grows.
"""

from typing import NamedTuple

import numpy as np

from casemill.dataset.dedupe.sketch import Array

TOLERANCE = 0.025
# From this many groups a slice must be within the tolerance; smaller ones are balanced as far as that allows.
LARGE_SLICE = 50
MOVES_TRIED = 256
ROUNDS = 60
# What it costs to be off by one group in a large slice, in a small one, and by the whole of a slice's cases.
LARGE_WEIGHT, SMALL_WEIGHT, CASES_WEIGHT = 1000.0, 30.0, 100.0


class Members(NamedTuple):
    """One entry for each group in each slice."""

    group: Array
    slice: Array
    cases: Array
    for_smoke: Array


def balanced(in_holdout: Array, movable: Array, members: Members, share: float) -> Array:
    if not movable.any() or share in (0, 1):
        return in_holdout
    search = _Search(in_holdout.copy(), movable, members, share)
    best, least = in_holdout, np.inf
    for _ in range(ROUNDS):
        search.descend()
        excess = search.excess(search.held)
        if (cost := float((excess * search.first_weights).sum())) < least:
            best, least = search.in_holdout.copy(), cost
        if not (stuck := (excess > 0) & search.required).any():
            break
        search.weights[stuck] += LARGE_WEIGHT / 2  # leaning on what is still off leads out of a local minimum
    return best


class _Search:
    """Each slice has three measures, a column each: its groups, its cases, and its groups that smoke could use."""

    def __init__(self, in_holdout: Array, movable: Array, members: Members, share: float) -> None:
        self.in_holdout = in_holdout
        amounts = np.column_stack([np.ones_like(members.cases), members.cases, members.for_smoke])
        totals = _sums(members.slice, amounts)
        self.held = _sums(members.slice, amounts * in_holdout[members.group, None])
        self.low, self.high = _bounds(totals, share)
        large = totals[:, 0] >= LARGE_SLICE
        self.required = np.column_stack([large, np.zeros_like(large), np.ones_like(large)])
        self.first_weights = np.column_stack(
            [np.where(large, LARGE_WEIGHT, SMALL_WEIGHT), CASES_WEIGHT / totals[:, 1], np.full(len(large), 200.0)]
        )
        self.weights = self.first_weights.copy()

        free = np.flatnonzero(movable[members.group])
        free = free[np.argsort(members.group[free].astype(np.int64) << 32 | members.slice[free])]
        self._slices, self._amounts = members.slice[free], amounts[free]
        self._starts = np.searchsorted(members.group[free], np.arange(len(movable) + 1))
        by_slice = np.argsort(self._slices, kind="stable")
        ends = np.cumsum(np.bincount(self._slices, minlength=len(totals)))
        self._groups_in = np.split(members.group[free][by_slice], ends[:-1])

    def excess(self, held: Array, slices: Array | slice = slice(None)) -> Array:
        return np.maximum(np.maximum(self.low[slices] - held, held - self.high[slices]), 0)

    def descend(self) -> None:
        moved = True
        while moved:
            moved = False
            for index in np.flatnonzero(self.excess(self.held).any(axis=1)).tolist():
                while self._improve(index):
                    moved = True

    def _improve(self, index: int) -> bool:
        """Makes the best move that brings this slice nearer, if it helps on the whole."""
        over, under = (self.held[index] > self.high[index]).any(), (self.held[index] < self.low[index]).any()
        groups = self._groups_in[index]
        groups = groups[np.where(self.in_holdout[groups], over, under)][:MOVES_TRIED]
        if not len(groups):
            return False
        sizes = self._starts[groups + 1] - self._starts[groups]
        starts = np.cumsum(sizes) - sizes
        entries = np.repeat(self._starts[groups] - starts, sizes) + np.arange(sizes.sum())
        slices = self._slices[entries]
        after = self.held[slices] + self._amounts[entries] * np.repeat(1 - 2 * self.in_holdout[groups], sizes)[:, None]
        changes = (self.excess(after, slices) - self.excess(self.held[slices], slices)) * self.weights[slices]
        costs = np.add.reduceat(changes.sum(axis=1), starts).round(6)
        if costs[best := costs.argmin()] >= 0:
            return False
        chosen = slice(starts[best], starts[best] + sizes[best])
        self.held[slices[chosen]] = after[chosen]
        self.in_holdout[groups[best]] ^= True
        return True


def _sums(slices: Array, amounts: Array) -> Array:
    return np.column_stack([np.bincount(slices, column) for column in amounts.T])


def _bounds(totals: Array, share: float) -> tuple[Array, Array]:
    """The least and the most of each measure that the holdout may have."""
    groups, cases, for_smoke = totals.T
    # A small slice gets more room, because each move takes a case from where its curator last saw it. The room
    # narrows as the slice grows, so that it is still in reach of the tolerance when it becomes large.
    room = np.maximum(groups * TOLERANCE, 1 + (LARGE_SLICE - groups) / 40)
    slack = np.column_stack([room, room * cases / groups])
    wanted = totals[:, :2] * share
    low, high = np.ceil((wanted - slack).round(6)), np.floor((wanted + slack).round(6))
    return np.column_stack([low, np.zeros_like(groups)]), np.column_stack([high, np.maximum(for_smoke - 1, 0)])
