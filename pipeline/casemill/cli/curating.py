"""Curate incidents."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import casemill
from casemill.cli.deciding import allow, promote, reject, retire
from casemill.cli.output import format_option, print_table
from casemill.cli.run_output import print_replay
from casemill.cli.showing import print_shown, queue_table
from casemill.store.errors import CasemillError

_QUEUE_COLUMNS = (
    *("incident_id", "status", "risk", "group_id", "group_size", "signals", "thin", "slices"),
    *("turns", "calls", "occurred_at", "reason", "asked"),
)


def _filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--group", metavar="ID", help="Only the incidents of this group."),
        click.option("--search", default="", help='Words or "phrases" that the user or the agent said.'),
        click.option(
            "--slice", "slices", multiple=True, metavar="DIMENSION:VALUE", help="Only this slice; repeatable."
        ),
        click.option("--status", default="pending", help="pending (the default), held, promoted, rejected or all."),
    ):
        command = option(command)
    return command


@click.command()
@_filter_options
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The most rows to print.")
@click.option("--all", "everything", is_flag=True, help="A row for every incident, not one for each group; no limit.")
@format_option
def queue(limit: int, everything: bool, style: str, **filters: Any) -> None:
    """List pending incidents, grouped and most useful first."""
    found = casemill.Project().queue(**filters, folded=not everything, limit=None if everything else limit + 1)
    shown = found if everything else found[:limit]
    if style != "table":
        print_table((entry._asdict() for entry in shown), _QUEUE_COLUMNS, style)
    elif shown:
        print_table(*queue_table(shown, filters["status"]), style)
    else:
        click.echo("No incident is in the queue with these filters.", err=True)
    if len(found) > len(shown):
        click.echo(f"These are the first {limit}. Give --limit or --all for more.", err=True)


@click.command()
@click.argument("name", metavar="ID")
@click.option("--full", is_flag=True, help="Cut no system prompt or tool result short, and print an incident's case.")
@click.option("--run", metavar="RUN", help="Replay what the agent did with this case in a run.")
@click.option(
    "--repeat", type=click.IntRange(0), help="With --run: the trial. By default, the first that did not pass."
)
def show(name: str, full: bool, run: str | None, repeat: int | None) -> None:
    """Print an incident or a case, with numbered turns."""
    if run is not None:
        print_replay(casemill.Project().replay(run, name, repeat=repeat))
    elif repeat is not None:
        raise click.UsageError("--repeat needs --run.")
    else:
        print_shown(casemill.Project().show(name), full)


@click.command()
@click.option("--out", "-o", type=click.Path(dir_okay=False, path_type=Path), help="By default, in data/sheets/.")
@_filter_options
@click.option("--limit", type=click.IntRange(1, 20_000), default=1000, show_default=True, help="The most incidents.")
@click.option("--one-per-group", "folded", is_flag=True, help="Leave out all but the first incident of each group.")
def sheet(out: Path | None, limit: int, **filters: Any) -> None:
    """Write the queue as an xlsx file for experts to fill in."""
    path, written = casemill.Project().sheet(out, limit=limit, **filters)
    click.echo(f"Wrote {written} incident(s){', which is the --limit,' if written == limit else ''} to {path}")
    click.echo("Put the filled file into data/inbox/, then run `casemill build`.")


@click.command("hash")
def hash_() -> None:
    """Print the scrub.allow or scrub.deny entry for a value.

    It reads the value from a prompt, or one from each line of standard input, so that none enters the shell's history.
    """
    from casemill.scrub.lists import hash_value

    if sys.stdin.isatty():
        values = [click.prompt("Value", err=True)]
    else:
        try:
            values = [line for line in sys.stdin.buffer.read().decode("utf-8-sig").splitlines() if line.strip()]
        except UnicodeDecodeError:
            raise CasemillError("Standard input is not UTF-8 text.") from None
    for value in values or [""]:
        click.echo(hash_value(value))


COMMANDS: list[click.Command] = [queue, show, promote, reject, retire, allow, sheet, hash_]
