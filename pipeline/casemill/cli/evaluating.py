"""Run agents, compare and gate."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

import casemill
from casemill.cli import run_options
from casemill.cli.output import format_option, print_table
from casemill.cli.run_output import print_calibration, print_measures, print_report, print_rows, print_summary, say
from casemill.store.errors import CasemillError, CheckFailed

FILE = click.Path(dir_okay=False, path_type=Path)
SHEET = click.Path(exists=True, dir_okay=False, path_type=Path)
report_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv", "markdown", "html", "junit"]),
    default="table",
    help="How to print it.",
)
tell = partial(click.echo, err=True)


@click.command()
@click.option("--name", required=True, help="What to call this run.")
@run_options.agent_options
@run_options.case_options
@run_options.trial_options
@run_options.judge_options
@run_options.hypothesis_options
@click.option("--estimate", is_flag=True, help="Only say what the run is likely to spend.")
@click.option("--resume", is_flag=True, help="In a finished run, retry the trials that an error cut short.")
@click.option("--overwrite", is_flag=True, help="Delete an earlier run of this name.")
def run(name: str, agent: str | None, estimate: bool, resume: bool, overwrite: bool, **options: Any) -> None:
    """Run an agent on the dataset, and grade each trial.

    An interrupted run goes on where it stopped when the command is repeated.
    """
    if estimate:
        click.echo(casemill.Project().estimate(agent, **options))
        return
    try:
        summary = casemill.Project().run(name, agent, resume=resume, overwrite=overwrite, announce=tell, **options)
    except KeyboardInterrupt:
        tell("\nThe finished trials are kept. To go on, repeat the command without --overwrite.")
        raise
    print_summary(summary)
    if (options["token_budget"] or options["price"]) and summary.overall["tokens"] is None:
        tell("Warning: the agent reported no tokens, so it was neither priced nor held to a budget.")
    if summary.cut_short:
        raise CheckFailed(
            f"{len(summary.cut_short)} trial(s) were cut short. "
            "Add --resume to retry them, or --overwrite after changing the agent."
        )


@click.command()
@click.argument("name", metavar="[RUN]", required=False)
@format_option
def results(name: str | None, style: str) -> None:
    """List the runs, or one run's measures for each slice."""
    print_measures(casemill.Project().results(name), style)


@click.command()
@click.argument("base")
@click.argument("candidate")
@report_option
@click.option("--cases", is_flag=True, help="With json or csv: a row for each case, not for each slice.")
@click.option("--all-slices", is_flag=True, help="Also show the slices in which nothing moved.")
def compare(base: str, candidate: str, style: str, cases: bool, all_slices: bool) -> None:
    """Show what a candidate run fixed and broke, against a baseline."""
    comparison = casemill.Project().compare(base, candidate)
    if style in ("json", "csv"):
        for warning in comparison.warnings:
            tell(f"Warning: {warning}")
        print_rows(comparison.cases if cases else comparison.slices, style)
    else:
        print_report(comparison.report(every_slice=all_slices or style == "html"), style)


@click.command()
@click.argument("base")
@click.argument("candidate")
@report_option
def gate(base: str, candidate: str, style: str) -> None:
    """Check a candidate run against data/gate.yaml, and exit 1 if it is blocked."""
    decision = casemill.Project().gate(base, candidate)
    if style in ("json", "csv"):
        print_rows([finding._asdict() for finding in decision.findings], style)
    else:
        print_report(decision.report(), style)
    if not decision.passed:
        if style == "table":
            say(f"\nReplay a case with `casemill show CASE --run {candidate}`.")
        click.get_current_context().exit(CheckFailed.exit_status)


@click.command()
@click.argument("name", metavar="RUN")
def fixtures(name: str) -> None:
    """Draft a fixture for each call of a run that nothing answered."""
    click.echo(casemill.Project().fixtures(name), nl=False)


@click.command("spot-check")
@click.argument("name", metavar="[RUN]", required=False)
@click.option("--out", type=FILE, help="The CSV file to write.  [default: data/sheets/spot-check-RUN.csv]")
@click.option("--size", type=click.IntRange(min=1), default=40, show_default=True, help="How many trials to draw.")
@click.option("--seed", default=0, help="Another seed draws other trials.")
@click.option("--judged", is_flag=True, help="For `calibrate`: only judged trials, with the verdict hidden.")
@click.option(
    "--read", "sheets", type=SHEET, multiple=True, help="Instead of drawing, count a filled sheet's findings."
)
@format_option
def spot_check(name: str | None, out: Path | None, sheets: tuple[Path, ...], style: str, **draw: Any) -> None:
    """Draw passed and failed trials for a person to review."""
    if sheets:
        print_table(casemill.Project().spot_check_findings(*sheets), ["outcome", "finding", "answers", "cases"], style)
        return
    if name is None:
        raise CasemillError(
            "Name a run to draw from, or a filled sheet with --read. `casemill results` lists the runs."
        )
    project = casemill.Project()
    out = out or Path(os.path.relpath(project.root / "data" / "sheets" / f"spot-check-{name}.csv"))
    click.echo(f"Wrote {project.spot_check(name, out, **draw)} trials to {out}.")
    if draw["judged"]:
        click.echo("Two reviewers each fill in `verdict` (pass or fail) in a copy. Then: casemill calibrate COPY COPY")
    else:
        click.echo("Fill in `finding`: agent right, agent wrong, criterion too strict or mock untrue.")
        click.echo(f"Then: casemill spot-check --read {out}")


@click.command()
@click.argument("sheets", metavar="[SHEET]...", type=SHEET, nargs=-1)
@click.option("--migrated", is_flag=True, help="Use the labels of migrated meta-evals.")
@click.option("--eval", "evals", multiple=True, metavar="NAME", help="Only those of this eval.")
@run_options.judge_options
@format_option
def calibrate(sheets: tuple[Path, ...], style: str, **options: Any) -> None:
    """Measure two reviewers against each other, then the judge against them."""
    calibration = casemill.Project().calibrate(*sheets, **options)
    print_calibration(calibration, style)
    if any(calibration.doubts.values()):
        click.get_current_context().exit(CheckFailed.exit_status)


@click.command("to-inbox")
@click.argument("name", metavar="RUN")
@click.argument("case_id", metavar="CASE")
@click.option("--repeat", type=int, help="Which trial of the case.  [default: the first that failed]")
def to_inbox(name: str, case_id: str, repeat: int | None) -> None:
    """Send a failed trial to the inbox as a new incident."""
    path = casemill.Project().to_inbox(name, case_id, repeat)
    click.echo(f"Wrote data/inbox/{path.name}. After `casemill build`, see `casemill show {path.stem}`.")


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--out", type=FILE, help="Write OTLP JSON, a request on each line.")
@click.option("--send", metavar="URL", help="Post to this /v1/traces URL, with OTEL_EXPORTER_OTLP_HEADERS.")
def traces(name: str, out: Path | None, send: str | None) -> None:
    """Export a run's traces as OTLP, for Langfuse or Phoenix."""
    click.echo(f"Exported {casemill.Project().traces(name, out=out, send=send)} traces.")


COMMANDS: list[click.Command] = [run, results, compare, gate, fixtures, spot_check, calibrate, to_inbox, traces]
