"""Query and audit."""

import click

from casemill.api import Project
from casemill.cli.output import format_option, print_table


@click.command()
@click.argument("query")
@click.option("--version")
@format_option
def sql(query: str, version: str | None, style: str) -> None:
    """Query the workspace's tables with DuckDB SQL."""
    result = Project().sql(query, version)
    print_table(result.iter_rows(named=True), result.columns, style)


@click.command()
@format_option
def coverage(style: str) -> None:
    """Count the cases in each slice, against the targets."""
    result = Project().coverage()
    print_table(result.iter_rows(named=True), result.columns, style)


COMMANDS: list[click.Command] = [sql, coverage]
