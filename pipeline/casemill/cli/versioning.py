"""Archive, release and erase."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import casemill
from casemill.cli.output import format_option, print_table, printable, yes_option
from casemill.store.errors import CasemillError, CheckFailed

if TYPE_CHECKING:
    from casemill.versions.archive import RawFile
    from casemill.versions.erase.apply import Erased

CASES_IN_A_TABLE = 100
_PUSH = "dvc push && git push --follow-tags"


@click.command()
@click.option("--purge", is_flag=True, help="Then delete the raw files.")
@yes_option
def archive(purge: bool, yes: bool) -> None:
    """Store the inbox's new records, scrubbed, in data/archive."""

    def confirm(files: list["RawFile"]) -> None:
        _list("These raw files are archived, and will be deleted for good:", map(_described, files))
        _ask(yes, "Nothing was deleted.")

    done = casemill.Project().archive(purge=purge, confirm=confirm)
    if done.batch:
        counts = ", ".join(f"{count} {kind}" for kind, count in done.counts.items())
        click.echo(f"Archived {counts} as data/archive/{done.batch}.\nNext: commit its pointer, and run `dvc push`.")
    else:
        click.echo("The inbox holds nothing that the archive lacks.")
    if purge:
        click.echo(f"Deleted {len(done.purged)} raw file(s).")
    _list("Kept, because they changed meanwhile or a record in them could not be scrubbed:", done.kept)


@click.command()
@click.argument("name")
@click.option("--reason", help="Why released cases changed or left, where no decision or commit says so.")
def release(name: str, reason: str | None) -> None:
    """Store the dataset as a version, commit it and tag it."""
    from casemill.store.commits import own_files
    from casemill.store.dvc import has_remote
    from casemill.store.workspace import Workspace

    project = casemill.Project()
    done, workspace = project.release(name, reason=reason), Workspace(project.root)
    changes = ", ".join(f"{done.changes[change]} {change}" for change in ("added", "changed", "retired"))
    click.echo(f"Released {name}: {done.counts['cases']} cases ({changes}), digest {done.digest}")
    click.echo(f"Its card is data/versions/{name}.md.")
    _list(
        "The version holds these, but git cannot. For the branch to have them, `dvc add` them:", own_files(workspace)[1]
    )
    if has_remote(workspace):
        click.echo(f"Next: share it with `{_PUSH}`.")
    else:
        click.echo(
            f"There is no DVC remote, so it is on this machine only. Add one with `dvc remote add -d NAME URL`, then "
            f"`{_PUSH}`. At the tag {name}, which predates it, add it again with `--local`."
        )


@click.command()
@format_option
def versions(style: str) -> None:
    """List the released versions."""
    from casemill.store.releases import VERSION_COLUMNS

    rows, columns = casemill.Project().versions(), list(VERSION_COLUMNS)
    if style == "table":
        rows = [row | {"digest": row["digest"][:12]} for row in rows]
        columns = [
            name for name in columns if name != "reason" and (not rows or any(row[name] is not None for row in rows))
        ]
    print_table(rows, columns, style)


@click.command()
@click.argument("old", metavar="A")
@click.argument("new", metavar="[B]", required=False)
@click.option("--slices", is_flag=True, help="Print only the change in each slice.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv", "markdown"]),
    default="table",
    help="How to print it.",
)
def diff(old: str, new: str | None, slices: bool, style: str) -> None:
    """Show how version B, or else the current dataset, differs from A."""
    from casemill.versions.diff import DETAIL_COLUMNS
    from casemill.versions.markdown import pull_request

    found = casemill.Project().diff(old, new)
    if style == "markdown":
        click.echo(printable(pull_request(found)), nl=False)
    elif slices:
        print_table(found.slices.iter_rows(named=True), found.slices.columns, style)
    elif style != "table":
        print_table(found.details(), DETAIL_COLUMNS, style)
    else:
        click.echo(
            f"{found.old} to {found.new}: {', '.join(f'{count} {name}' for name, count in found.counts.items())}"
        )
        if found.cases.height:
            click.echo()
            print_table(found.details(CASES_IN_A_TABLE), DETAIL_COLUMNS, style)
        if found.cases.height > CASES_IN_A_TABLE:
            click.echo(f"… and {found.cases.height - CASES_IN_A_TABLE} more cases, which `--format csv` lists.")
        if found.slices.height:
            click.echo()
            print_table(found.slices.iter_rows(named=True), found.slices.columns, style)


@click.command()
@click.argument("name", required=False)
@click.option("--rebuild", is_flag=True, help="Also rebuild from the pinned inputs, in a scratch folder.")
@click.option("--remote", is_flag=True, help="Also check the copies in the default DVC remote.")
@format_option
def verify(name: str | None, rebuild: bool, remote: bool, style: str) -> None:
    """Check that versions and the archive are whole, and erased text is gone."""
    checks = casemill.Project().verify(name, rebuild=rebuild, remote=remote)
    print_table([each._asdict() for each in checks], ["subject", "check", "ok", "detail"], style)
    if failed := [f"{each.subject}, {each.check}: {each.detail}" for each in checks if not each.ok]:
        raise CheckFailed("\n".join([f"{len(failed)} check(s) failed.", *failed]))


@click.command()
@click.argument("incident")
@click.option("--reason", required=True, help="Why. It is committed, so name no one.")
@yes_option
def erase(incident: str, reason: str, yes: bool) -> None:
    """Destroy an incident's text in the archive, versions, runs, cache and remotes."""

    def confirm(plan: "Erased") -> None:
        click.echo(printable(f"Erasing {', '.join([plan.incident_id, *plan.aliases])} cannot be undone."))
        _list("Versions to withdraw and reissue:", (f"{old} as {new}" for old, new in plan.reissued.items()))
        _list("Files to delete, or to write again without it:", plan.files)
        _list("Raw files to delete, once their other records are archived:", map(_described, plan.raw_files))
        _list("Objects to destroy:", (f"{count} in {store}" for store, count in plan.objects.items()))
        _ask(yes, "Nothing was erased.")

    done = casemill.Project().erase(incident, reason=reason, confirm=confirm)
    click.echo(printable(f"Erased {done.incident_id}, and committed that."))
    _list("These commits may quote it. casemill never rewrites git's history:", done.commits)
    _list("These files name it, and are yours to edit:", done.left_files)
    _list("These objects have its id, and were left as they may be another workspace's:", done.left_objects)
    click.echo(f"Next: `{_PUSH}`. In every other clone, pull and run this command again. Delete any exports.")


@click.command(hidden=True)
@click.argument("name")
def rebuild(name: str) -> None:
    """Rebuild a version into data/dataset. Its tag's dvc.yaml calls this."""
    from casemill.stages.pinned import run
    from casemill.store.workspace import Workspace

    run(Workspace.find(Path.cwd()), name)


def _described(file: "RawFile") -> str:
    lost = f" (with {file.rejects} rejected record(s), whose text is NOT archived; see data/reports/rejects.csv)"
    return file.name + lost * bool(file.rejects)


def _list(title: str, items: Iterable[str]) -> None:
    if lines := [f"  {item}" for item in items]:
        click.echo(printable("\n".join([title, *lines])))


def _ask(yes: bool, otherwise: str) -> None:
    with suppress(click.Abort):
        if yes or click.confirm("Go on?", err=True):
            return
    raise CasemillError(f"{otherwise} Answer y, or pass --yes.")


COMMANDS: list[click.Command] = [archive, release, versions, diff, verify, erase, rebuild]
