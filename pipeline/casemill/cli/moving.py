"""Migrate old evals, and export."""

from pathlib import Path

import click

import casemill
from casemill.cli.output import format_option, print_table, printable

_SHOWN = ["eval", "rows", "cases", "held", "rejected", "status", "reason"]


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@format_option
def migrate(path: Path, style: str) -> None:
    """Bring in old OpenAI Evals, and show what becomes of them.

    PATH is a registry, files saved from the hosted service, or a YAML list of `input` and `ideal`.
    """
    migration = casemill.Project().migrate(path)
    print_table(migration.evals.to_dicts(), _SHOWN if style == "table" else migration.evals.columns, style)
    click.echo(printable("\n" + "\n".join(migration.summary)), err=style != "table")


@click.command()
@click.option("--to", required=True, type=click.Choice(["jsonl", "inspect", "promptfoo", "langfuse", "huggingface"]))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@click.option("--version", metavar="NAME", help="A released version, instead of the current dataset.")
@click.option("--split", type=click.Choice(["dev", "holdout", "all"]), default="dev", show_default=True)
@click.option("--suite", type=click.Choice(["golden", "regression", "challenge", "smoke"]))
@click.option("--slice", "slices", metavar="DIMENSION:VALUE", multiple=True, help="A case must be in each one given.")
def export(to: str, out: Path, version: str | None, split: str, suite: str | None, slices: tuple[str, ...]) -> None:
    """Write cases for another tool."""
    done = casemill.Project().export(to, out, version=version, split=split, suite=suite, slices=slices)
    click.echo(f"Wrote {done.cases:,} case(s) of split {split} to {out}, from the dataset with digest {done.digest}.")
    for what, count in done.not_expressed.items():
        click.echo(f"Not expressed in {count:,} case(s): {what}.")
    click.echo(f"{out / 'README.md'} says how to use it.")


COMMANDS: list[click.Command] = [migrate, export]
