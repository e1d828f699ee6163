"""Intervals, the paired test and agreement."""

import math
from collections.abc import Mapping

Z = 1.959963984540054  # for 95%


def wilson_interval(share: float, units: float) -> tuple[float, float]:
    centre = share + Z**2 / (2 * units)
    reach = Z * math.sqrt(share * (1 - share) / units + Z**2 / (4 * units**2))
    scale = 1 + Z**2 / units
    return max((centre - reach) / scale, 0), min((centre + reach) / scale, 1)


def difference_interval(mean: float, mean_square: float, units: float) -> tuple[float, float]:
    """For the mean of paired differences between -1 and 1.

    This is Agresti and Min's interval: half a unit is added to each cell of the paired table, so that a few units
    which all agree do not look like certainty.
    """
    centre, square = mean * units / (units + 2), (mean_square * units + 1) / (units + 2)
    reach = Z * math.sqrt((square - centre**2) / (units + 2))
    return max(min(centre - reach, mean), -1), min(max(centre + reach, mean), 1)


def sign_test(better: int, worse: int) -> float:
    """The exact two-sided p-value. On passes and failures this is McNemar's exact test."""
    units = better + worse
    log_all = math.lgamma(units + 1) - units * math.log(2)
    tail = math.fsum(
        math.exp(log_all - math.lgamma(count + 1) - math.lgamma(units - count + 1))
        for count in range(min(better, worse) + 1)
    )
    return min(2 * tail, 1.0)


def kappa(table: Mapping[tuple[bool, bool], int]) -> float | None:
    """Cohen's kappa of two raters. None where both always give the same answer, which shows nothing."""
    total = sum(table.values())
    first, second = (sum(count for answers, count in table.items() if answers[rater]) for rater in (0, 1))
    by_chance = first * second + (total - first) * (total - second)
    agreed = total * sum(count for (one, other), count in table.items() if one == other)
    return (agreed - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None
