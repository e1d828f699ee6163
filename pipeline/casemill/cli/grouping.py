"""Duplicates in any table, and holdout cases in other files."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from casemill import api
from casemill.store.errors import CheckFailed

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE, required=False)
@click.option("--field", help="The column of FILE to compare; without FILE, that of --against.")
@click.option("--threshold", type=float, default=0.8, show_default=True, help="The least similarity, for FILE.")
@click.option("--against", type=_FILE, help="Search this file for the rows of FILE, or else for the holdout.")
@click.option("--against-field", help="The column of --against to search. All its text by default.")
@click.option("--version", metavar="NAME", help="Without FILE: search for this release's holdout.")
@click.option("--check", is_flag=True, help="With --against: exit with 1 if anything is found.")
def dupes(
    file: Path | None,
    field: str | None,
    threshold: float,
    against: Path | None,
    against_field: str | None,
    version: str | None,
    check: bool,
) -> None:
    """Find duplicate rows, or holdout cases that leaked into a file.

    Prints a JSON line for each row of FILE, counted from 0: its group, named by the first near-duplicate, and the
    earlier row that it repeats exactly. With --against, prints a line for each row or holdout case found there.
    """
    if (check and not against) or (version and file):
        raise click.UsageError("--check goes with --against, and --version with --against and no FILE.")
    if file and field:
        found = _print_lines(api.dupes(file, field, threshold=threshold, against=against, against_field=against_field))
    elif against and not file:
        found = _print_lines(api.Project().leaks(against, against_field or field, version=version))
    else:
        raise click.UsageError("Give FILE and --field, or --against FILE inside a workspace.")
    if against:
        summary = f"{found:,} {'row' if file else 'holdout case'}(s) appear in {against}."
        if check and found:
            raise CheckFailed(summary)
        click.echo(summary, err=True)


def _print_lines(rows: Iterable[dict[str, Any]]) -> int:
    import orjson

    lines = [orjson.dumps(row).decode() for row in rows]
    sys.stdout.write("\n".join([*lines, ""]))
    return len(lines)


COMMANDS: list[click.Command] = [dupes]
