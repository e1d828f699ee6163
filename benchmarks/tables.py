"""Timings at several sizes as Markdown tables."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.timing import Timing

Cell = Timing | str
"""A text says why there is no figure."""
FAILED = "**failed**"


class Column(NamedTuple):
    size: int
    unit: str
    cells: dict[tuple[str, str], Cell]  # by table and row

    @property
    def title(self) -> str:
        return f"{self.size:,} {self.unit}"


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    decimals = 0 if cell.seconds >= 100 else 1 if cell.seconds >= 1 else 2 if cell.seconds >= 0.1 else 3
    return f"{cell.seconds:.{decimals}f}" + f" ({cell.peak_mb:,.0f})" * bool(cell.peak_mb)


def markdown(columns: Sequence[Column]) -> str:
    steps = [(a, b) for a in columns for b in columns if (a.unit, 10 * a.size) == (b.unit, b.size)]
    heads = [*(column.title for column in columns), *(f"Growth to {larger.title}" for _, larger in steps)]
    tables: dict[str, list[list[str]]] = {}
    for key in dict.fromkeys(key for column in columns for key in column.cells):
        table, name = key
        cells = [shown(column.cells.get(key, "")) for column in columns]
        growth = [_ratio(smaller.cells.get(key), larger.cells.get(key)) for smaller, larger in steps]
        tables.setdefault(table, [[table, *heads], ["---"] * (1 + len(heads))]).append([name, *cells, *growth])
    return "\n\n".join("\n".join(f"| {' | '.join(row)} |" for row in rows) for rows in tables.values())


def _ratio(smaller: Cell | None, larger: Cell | None) -> str:
    both = isinstance(smaller, Timing) and isinstance(larger, Timing)
    return f"{larger.seconds / smaller.seconds:.1f}" if both else ""
