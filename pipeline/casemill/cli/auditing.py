"""Query and audit."""

import sys
from pathlib import Path
from typing import Any

import click

from casemill.api import Project
from casemill.cli.output import format_option, print_table, printable
from casemill.store.errors import CheckFailed

COVERAGE_AT_A_GLANCE = (
    "dimension", "value", "cases", "dev", "holdout", "high", "synthetic", "target", "shortfall", "detectable_drop",
)  # fmt: skip

version_option = click.option("--version", metavar="NAME", help="Use this release instead of the current dataset.")


# A query that opens with a -- comment is no option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", required=False)
@click.option("-f", "--file", type=click.Path(exists=True, dir_okay=False), help="Read the query from this file.")
@version_option
@format_option
def sql(query: str | None, file: str | None, version: str | None, style: str) -> None:
    """Query incidents, cases, versions and results with DuckDB SQL.

    QUERY is one SELECT, the name of a .sql file, or - for standard input. "SHOW TABLES" lists the tables, and
    "DESCRIBE cases" the columns of one. A query can neither change anything nor read other files.
    """
    if query and file:
        raise click.UsageError("Give either QUERY or --file.")
    if query is None and file is None and sys.stdin.isatty():
        raise click.UsageError('Give a query, such as "SELECT split, count(*) FROM cases GROUP BY split".')
    _print(_query_text(file or query or "-", is_file=file is not None), version, style)


@click.command()
@click.option("--check", is_flag=True, help="Exit with 1 if a target is missed or a behaviour has no case.")
@click.option("--gaps", "table", flag_value="gaps", help="Show only what is missing.")
@click.option("--ages", "table", flag_value="ages", help="Show how old sources, reviews and the backlog are.")
@click.option("--backlog", "table", flag_value="backlog", help="Show what waits for a person.")
@click.option("--pair", nargs=2, metavar="A B", help="Cross two dimensions, such as topic language.")
@version_option
@format_option
def coverage(check: bool, table: str | None, pair: tuple[str, str] | None, version: str | None, style: str) -> None:
    """Count the cases in each slice, against your targets.

    The table is a summary; JSON and CSV have every count. detectable_drop is the smallest fall in the pass rate that
    the slice's dev groups could show.
    """
    if pair and table:
        raise click.UsageError(f"Give either --pair or --{table}.")
    if pair:
        crossed = Project().coverage(version, pair=pair)
        print_table(crossed.iter_rows(named=True), crossed.columns, style)
    else:
        columns = ", ".join(COVERAGE_AT_A_GLANCE) if style == "table" and not table else "*"
        _print(f"SELECT {columns} FROM {table or 'coverage'}", version, style)
    if check:
        with Project().sql_rows("FROM coverage WHERE shortfall > 0 ORDER BY shortfall DESC, 1, 2", version) as short:
            _fail_on(list(short.rows))


@click.command()
@version_option
@format_option
def drift(version: str | None, style: str) -> None:
    """Compare the slices of recent incidents with the dataset's."""
    _print("FROM drift", version, style)


@click.command()
@click.option("--out", type=click.Path(path_type=Path), help="Write it here, with ages counted from today.")
@click.option("--open", "show", is_flag=True, help="Open it in the browser.")
def report(out: Path | None, show: bool) -> None:
    """Write one HTML page on gaps, coverage, drift and changes."""
    path = Project().report(out)
    click.echo(path)
    if show:
        click.launch(str(path))


def _query_text(given: str, *, is_file: bool) -> str:
    is_file = is_file or (given.lower().endswith(".sql") and "\n" not in given and " -- " not in given)
    if given != "-" and not is_file:
        return given
    import chardet

    data = Path(given).read_bytes() if is_file else sys.stdin.buffer.read()
    return data.decode(chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8", "replace")


def _print(query: str, version: str | None, style: str) -> None:
    with Project().sql_rows(query, version) as result:
        print_table(result.rows, result.columns, style)


def _fail_on(short: list[dict[str, Any]]) -> None:
    lines = [f"  {row['dimension']}:{row['value']} has {row['cases']} of {row['target']}" for row in short[:20]]
    if short:
        raise CheckFailed(printable("\n".join([f"{len(short)} slice(s) have too few cases:", *lines])))


COMMANDS: list[click.Command] = [sql, coverage, drift, report]
