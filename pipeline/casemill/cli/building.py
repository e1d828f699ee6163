"""Set up and build."""

import os
from pathlib import Path

import click

import casemill
from casemill.cli.output import format_option, print_table, printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--sample", is_flag=True, help="Fill it with the synthetic sample.")
def init(folder: Path, sample: bool) -> None:
    """Make a workspace: a git and DVC repository with casemill's pipeline."""
    project = casemill.init(folder, sample=sample)
    step = "Run" if sample else "Put exports and sheets into data/inbox/, then run"
    click.echo(f"Made a workspace in {project.root}.\n{step} `casemill build` there.")


@click.command()
@click.option("--force", is_flag=True, help="Run every stage, changed or not.")
def build(force: bool) -> None:
    """Build the dataset with `dvc repro`."""
    manifest = casemill.Project().build(force=force)
    counts = manifest["counts"]
    click.echo(f"Built {counts['cases']} cases ({counts['held']} held), digest {manifest['digest']}")


@click.command()
@format_option
def status(style: str) -> None:
    """Show what the dataset holds, what waits, and the next step."""
    found = casemill.Project().status()
    if style == "table":
        click.echo("".join(printable(f"{label:<10} {text}\n") for label, text in found.summary.items()))
    if found.waiting or style != "table":
        print_table((each._asdict() for each in found.waiting), ["number", "what", "next"], style)


@click.command()
@click.option("--draft", is_flag=True, help="Add the unlisted tools to data/tools.yaml, for you to check.")
@format_option
def tools(draft: bool, style: str) -> None:
    """List the tools seen in incidents, and whether each writes."""
    print_table(casemill.Project().tools(draft=draft), ["tool", "writes", "listed"], style)


@click.command()
@click.argument("name")
def stage(name: str) -> None:
    """Run one stage. dvc.yaml calls this."""
    # NumPy would start threads for linear algebra, which spin while the other imports run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from casemill.stages.table import run_stage
    from casemill.store.workspace import Workspace

    run_stage(Workspace.find(Path.cwd()), name)


COMMANDS: list[click.Command] = [init, build, status, tools, stage]
