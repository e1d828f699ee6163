"""Tables on standard output."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from casemill.store.spreadsheet import cell_text, write_csv

WIDEST_CELL = 100

format_option = click.option(
    "--format", "style", type=click.Choice(["table", "json", "csv"]), default="table", help="How to print the table."
)
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


def print_table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], style: str) -> None:
    if style == "json":
        sys.stdout.write("[")
        for index, row in enumerate(rows):
            line = json.dumps({name: _finite(row[name]) for name in columns}, ensure_ascii=False, default=str)
            sys.stdout.write(f"{',' if index else ''}\n{line}")
        sys.stdout.write("\n]\n")
    elif style == "csv":
        write_csv(sys.stdout, columns, ([row[name] for name in columns] for row in rows))
    else:
        _print_aligned([[row[name] for name in columns] for row in rows], columns)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """Text that cannot steer the terminal. Line breaks and tabs stay."""
    return text.translate(_CONTROL_CHARACTERS)


_CONTROL_CHARACTERS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"} | {13: ""}


def _print_aligned(rows: list[list[Any]], columns: Sequence[str]) -> None:
    from wcwidth import wcswidth

    lines = [[_one_line(cell) for cell in row] for row in (columns, *rows)]
    widths = [max(wcswidth(line[index]) for line in lines) for index in range(len(columns))]
    numeric = [all(isinstance(row[index], int | float | None) for row in rows) for index in range(len(columns))]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        gaps = (" " * (width - wcswidth(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True))
        click.echo("  ".join(cells).rstrip())


def _one_line(value: Any) -> str:
    text = " ".join(printable(cell_text(value)).split())
    return text if len(text) <= 2 * WIDEST_CELL else text[:WIDEST_CELL] + "…"
