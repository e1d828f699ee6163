"""Promote, reject, retire and allow."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import casemill
from casemill.cli.output import printable
from casemill.cli.showing import print_decided
from casemill.store.errors import CasemillError

_reviewer_option = click.option("--reviewer", metavar="NAME", help="Who decides. By default, git's user.name.")
_needed_reason = click.option("--reason", required=True, help="Why. It is kept with the dataset's history.")
_edit_option = click.option(
    "--edit/--no-edit", default=None, help="Open the editor. By default, when no flag is given."
)


def _calls(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[dict[str, Any]]:
    calls = []
    for text in texts:
        parts = re.fullmatch(r"\s*([^\s(={]*)[\s=(]*(\{.*\})?[\s)]*", text, re.DOTALL)
        try:
            if parts is None:
                raise ValueError(text)
            name, given = parts[1], json.loads(parts[2] or "{}")
        except ValueError:
            raise click.BadParameter('give a name, or a call as `show` prints it: name({"key": "value"})') from None
        calls.append({"name": name, "arguments": given} if name else given)
    return calls


@click.command()
@click.argument("incident", metavar="ID")
@click.option("--outcome", "--expected-outcome", "expected_outcome", help="What a good agent would have done.")
@click.option("--expect-tool", "expected_tools", multiple=True, callback=_calls, metavar="CALL", help="A call to make.")
@click.option("--forbid-tool", "forbidden_tools", multiple=True, callback=_calls, metavar="CALL", help="One not to.")
@click.option("--no-writes", is_flag=True, help="A good agent changes nothing.")
@click.option("--must-contain", multiple=True, metavar="TEXT", help="Words that a reply must hold.")
@click.option("--must-not-contain", multiple=True, metavar="TEXT", help="Words that no reply may hold.")
@click.option("--turn", "--failed-turn", "failed_turn", type=click.IntRange(1), help="The turn where it went wrong.")
@click.option("--risk", help="low, medium or high.")
@click.option("--layer", "--failure-layer", "failure_layer", help="Where the fault lies, such as prompt or tool.")
@click.option("--behaviour", "behaviours", multiple=True, metavar="ID", help="A behaviour of data/spec.yaml.")
@click.option("--slice", "slices", multiple=True, metavar="DIMENSION:VALUE", help="A slice that it belongs to.")
@click.option("--suite", help="golden, regression or challenge.")
@click.option("--group", metavar="WORD", help="Cases that share this word stay in one split.")
@click.option("--agent", metavar="NAME", help="In a trace with several agents, the one to test.")
@click.option("--root-cause", help="Why it went wrong.")
@click.option("--fixed-by", help="The change that fixed it.")
@click.option("--consent", metavar="BASIS", help="On what basis it may be used, if the incident states none.")
@click.option("--reason", help="Why, for whoever reviews the pull request.")
@click.option("--from", "start_from", metavar="NAME", help="Start from this reviewer's answer alone.")
@_reviewer_option
@_edit_option
@click.option("--dry-run", is_flag=True, help="Say whether the criteria catch it, and write nothing.")
def promote(
    incident: str, no_writes: bool, reviewer: str | None, edit: bool | None, dry_run: bool, **flags: Any
) -> None:
    """Make a case of an incident, and say whether its criteria catch it.

    It starts from what reviewers have answered, and each flag replaces that field. A CALL is a tool's name, or
    name({"key": "value"}). Flags for calls, words, behaviours and slices can be repeated. The exit status is 1 if the
    case will be held.
    """
    given: dict[str, Any] = {
        key: list(value) if isinstance(value, tuple) else value for key, value in flags.items() if value
    }
    if no_writes and given.setdefault("expected_tools", []):
        raise click.UsageError("Give --no-writes or --expect-tool, not both. Any other write fails the case anyway.")
    project = casemill.Project()
    decided = project.promote(incident, reviewer=reviewer, editor=_editor(edit, given), dry_run=dry_run, **given)
    print_decided(decided, None if dry_run else project.root)
    if decided.assessment.status != "promoted":
        sys.exit(1)


@click.command()
@click.argument("incident", metavar="ID")
@click.option("--reason", help="Why it makes no case.")
@_reviewer_option
@_edit_option
def reject(incident: str, reason: str | None, reviewer: str | None, edit: bool | None) -> None:
    """Decide that an incident makes no case."""
    project = casemill.Project()
    decided = project.reject(incident, reason=reason, reviewer=reviewer, editor=_editor(edit, reason))
    print_decided(decided, project.root)


def _editor(edit: bool | None, given: object) -> Callable[[Path], object] | None:
    if edit is None:
        edit = not given and (sys.stdin.isatty() or bool(os.environ.get("VISUAL") or os.environ.get("EDITOR")))
    return _run_editor if edit else None


def _run_editor(path: Path) -> None:
    try:
        click.edit(filename=str(path))
    except click.ClickException as error:
        raise CasemillError(f"{error.message}. Nothing was decided. Check the variable EDITOR.") from None


@click.command()
@click.argument("target", metavar="ID")
@_needed_reason
@_reviewer_option
def retire(target: str, reason: str, reviewer: str | None) -> None:
    """Take a case, eval:NAME or group:ID out of the dataset."""
    project = casemill.Project()
    path, cases = project.retire(target, reason, reviewer=reviewer)
    _print_ruling("Retired", cases, path.relative_to(project.root))


@click.command()
@click.argument("target", metavar="ID")
@_needed_reason
@click.option("--hold", type=click.Choice(["personal_data", "conflict"]), help="Lift only this kind of hold.")
@_reviewer_option
def allow(target: str, reason: str, hold: str | None, reviewer: str | None) -> None:
    """Lift a hold from a case, eval:NAME or group:ID."""
    project = casemill.Project()
    path, cases = project.allow(target, reason, hold=hold, reviewer=reviewer)
    _print_ruling("Allowed", cases, path.relative_to(project.root))


def _print_ruling(verb: str, cases: list[str], path: Path) -> None:
    named = ", ".join(cases) if len(cases) <= 5 else f"{len(cases)} cases"
    click.echo(printable(f"{verb} {named}, from the next `casemill build` on.\nWrote {path.as_posix()}"))
