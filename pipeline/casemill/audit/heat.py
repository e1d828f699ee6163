"""Heat maps of cases in two dimensions at once."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

MOST_ROWS, MOST_COLUMNS, MOST_MAPS = 14, 7, 4
SHADES = 5
# What curators cross most often comes first.
_DOWN = ("behaviour", "topic", "tool", "failure_layer", "language", "length", "turns", "source")
_ACROSS = ("language", "risk", "device", "source", "turns", "length")
_ORDER = {"low": 1, "short": 1, "medium": 2, "high": 3, "long": 3, "unknown": 4}


class Cell(NamedTuple):
    cases: int
    synthetic: int
    shade: int


class HeatMap(NamedTuple):
    down: str
    across: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    left_out: int  # combinations


def telling_pairs(dimensions: Mapping[str, list[dict[str, Any]]]) -> list[tuple[str, str]]:
    """Pairs of dimensions that vary, using each across as seldom as can be."""
    varied = {name for name, rows in dimensions.items() if len(rows) > 1}
    pairs: list[tuple[str, str]] = []
    for down in (name for name in _DOWN if name in varied):
        used = Counter(across for _, across in pairs)
        if options := [name for name in _ACROSS if name in varied and name != down and (name, down) not in pairs]:
            pairs.append((down, min(options, key=used.__getitem__)))
    return pairs[:MOST_MAPS] or ([("length", "source")] if "source" in dimensions else [])


def heat_map(down: str, across: str, counts: list[dict[str, Any]]) -> HeatMap:
    rows, columns = _largest(counts, "value_a", MOST_ROWS), _largest(counts, "value_b", MOST_COLUMNS)
    shown = {
        (row["value_a"], row["value_b"]): row for row in counts if row["value_a"] in rows and row["value_b"] in columns
    }
    scale = math.log1p(max((row["cases"] for pair, row in shown.items() if "unknown" not in pair), default=0)) or 1

    def cell(row: dict[str, Any]) -> Cell:
        return Cell(row["cases"], row["synthetic"], math.ceil(round(SHADES * math.log1p(row["cases"]) / scale, 6)))

    cells = {row: [cell(shown[row, column]) for column in columns] for row in rows}
    return HeatMap(down, across, columns, cells, len(counts) - len(shown))


def _largest(counts: list[dict[str, Any]], side: str, most: int) -> list[str]:
    sizes: Counter[str] = Counter()
    for row in counts:
        sizes[row[side]] += row["cases"]
    return sorted((value for value, _ in sizes.most_common(most)), key=lambda value: _ORDER.get(value, 0))
