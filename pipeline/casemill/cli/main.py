"""The `casemill` command."""

import atexit
import errno
import gc
import sys
from typing import Any

import click

from casemill.cli import auditing, building, curating, evaluating, grouping, moving, reviewing, scanning, versioning
from casemill.store.errors import CasemillError
from casemill.store.garbage import collect_seldom
from casemill.store.version import VERSION

SECTIONS = {
    "Set up and build": building.COMMANDS,
    "Curate": curating.COMMANDS + reviewing.COMMANDS,
    "Version": versioning.COMMANDS,
    "Audit": auditing.COMMANDS,
    "Move": moving.COMMANDS,
    "Evaluate": evaluating.COMMANDS,
    "On any table, with no workspace": scanning.COMMANDS + grouping.COMMANDS,
}


class _Casemill(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CasemillError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            advice = " Free some space and run the command again." if error.errno == errno.ENOSPC else ""
            where = f"{error.filename}: " if error.filename else ""
            click.echo(f"Error: {where}{error.strerror or error}.{advice}", err=True)
            ctx.exit(CasemillError.exit_status)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            if rows := [(str(each.name), each.get_short_help_str(90)) for each in commands if not each.hidden]:
                with formatter.section(title):
                    formatter.write_dl(rows)


@click.group(
    "casemill",
    cls=_Casemill,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="casemill")
def cli() -> None:
    """Turn incidents, annotations and old evals into frozen test sets, and check an agent against them."""


def main() -> None:
    collect_seldom()
    # It is not worth searching for cycles as the process ends.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    cli()
