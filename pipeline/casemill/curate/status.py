"""What the dataset holds, what waits for a person, and the next step."""

from typing import NamedTuple

import orjson

from casemill.audit.queries import as_frame
from casemill.store.dvc import dvc
from casemill.store.files import read_json, visible_files
from casemill.store.journal import journal_path
from casemill.store.releases import released
from casemill.store.workspace import Workspace
from casemill.versions.archive import purgeable

# What waits, the query that counts it, and what to do about it.
_CHORES = (
    ("incidents wait for review", "incidents WHERE status = 'pending'", "casemill queue"),
    ("cases are held", "held", 'casemill sql "FROM held"'),
    ("records were set aside", "rejects", 'casemill sql "FROM rejects"'),
    (
        "annotations wait for their incident",
        "annotations WHERE waiting",
        'casemill sql "FROM annotations WHERE waiting"',
    ),
    ("old evals were not migrated", "migration WHERE status = 'not_migrated'", 'casemill sql "FROM migration"'),
    ("coverage targets are missed", "coverage WHERE shortfall > 0", "casemill coverage --check"),
)


class Waiting(NamedTuple):
    number: int
    what: str
    next: str


class Status(NamedTuple):
    summary: dict[str, str]
    waiting: list[Waiting]


def status(workspace: Workspace) -> Status:
    manifest_path = workspace.dataset / "manifest.json"
    if workspace.is_release:
        return Status({"Release": "a version's tag is checked out", "Next": "dvc repro --pull, or git switch -"}, [])
    if journal_path(workspace).exists():
        return Status({"Dataset": "a command is at work, or was interrupted", "Next": "casemill build"}, [])
    if not (manifest_path.exists() and workspace.metrics("report").exists()):
        files = len(visible_files(workspace.inbox))
        return Status({"Dataset": "not built yet", "Inbox": f"{files} file(s)", "Next": "casemill build"}, [])

    manifest = read_json(manifest_path)
    counts, outcomes = manifest["counts"], read_json(workspace.metrics("freeze"))
    releases = released(workspace)
    name = next((each.name for each in reversed(releases) if each.digest == manifest["digest"]), None)
    waiting = [each for each in _waiting(workspace) if each.number]
    summary = {
        "Dataset": f"{counts['cases']} cases ({outcomes['dev']} dev, {outcomes['holdout']} holdout), "
        f"{counts['duplicates']} duplicate(s) merged",
        "Digest": manifest["digest"],
        "Incidents": ", ".join(
            f"{outcomes[f'incidents_{each}']} {each}" for each in ("promoted", "pending", "held", "rejected")
        ),
        "Release": name or (f"changed since {releases[-1].name}" if releases else "none yet"),
    }
    if orjson.loads(dvc(workspace, "status", "--json")):
        summary["Next"] = "casemill build (inputs have changed since these figures)"
    elif waiting:
        summary["Next"] = waiting[0].next
    elif not counts["cases"]:
        summary["Next"] = "put exports into data/inbox/, then casemill build"
    else:
        summary["Next"] = "casemill run" if name else "casemill release NAME"
    return Status(summary, waiting)


def _waiting(workspace: Workspace) -> list[Waiting]:
    counts = ", ".join(f"(SELECT count(*) FROM {rows})" for _, rows, _ in _CHORES)
    numbers = as_frame(workspace, f"SELECT {counts}", None).row(0)
    return [
        *(Waiting(number, what, step) for number, (what, _, step) in zip(numbers, _CHORES, strict=True)),
        Waiting(len(purgeable(workspace)), "raw files are archived and can go", "casemill archive --purge"),
    ]
