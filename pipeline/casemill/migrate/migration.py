"""`casemill migrate`: bring old evals in, say what a build will make of them, and draft what they lack."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from casemill.migrate.bring import bring
from casemill.migrate.convert import convert, read_legacy
from casemill.migrate.draft import draft
from casemill.migrate.old_eval import Json, OldEval
from casemill.migrate.outcome import WEAKNESSES
from casemill.migrate.plan import PLAN_FILE, PLAN_NAME
from casemill.store.workspace import Workspace

_MOST_LINES = 10


@dataclass(frozen=True)
class Migration:
    evals: pl.DataFrame
    """Their rows of the `migration` table."""
    summary: list[str]


def migrate(workspace: Workspace, path: Path, known_tools: Callable[[], dict[str, Json]]) -> Migration:
    brought = bring(workspace, path)
    sources = read_legacy(workspace)
    sources.evals = [old for old in sources.evals if _lies_in(old, brought.folder)]
    evals = dict(convert(workspace, sources, whole=False))["migration"]
    outcomes = evals.to_dicts()
    drafted = draft(workspace.legacy / PLAN_FILE, list(zip(sources.evals, outcomes, strict=True)), known_tools)

    notes = [f"{row['eval']}: {note}" for row in outcomes for note in row["notes"]]
    weak = [f"{row['eval']}: {row['weakness']}" for row in outcomes if row["weakness"]]
    summary = [
        *_first("Left behind", brought.left_behind),
        *_first("Note", sorted(notes, key=lambda note: "passing choices" in note), "notes"),
        *_first("Weak grader", sorted(weak, key=lambda line: WEAKNESSES["empty"] not in line), "weakness"),
        *_totals(evals),
    ]
    summary.append(f"The files are in {workspace.relative(brought.folder)}.")
    if brought.earlier_copy:
        summary.append(f"They replace an earlier copy, which is now in {workspace.relative(brought.earlier_copy)}.")
    if brought.inbox_file:
        summary.append(f"Rows from production logs are incidents now, in {workspace.relative(brought.inbox_file)}.")
    if drafted:
        summary.append(f"Drafted entries for {len(drafted)} eval(s) in {PLAN_NAME}.")
    summary.append(
        f"Next: {f'fill in {PLAN_NAME}, and ' if drafted or evals['held'].sum() else ''}run `casemill build`."
    )
    return Migration(evals, summary)


def _first(label: str, lines: list[str], column: str | None = None) -> list[str]:
    where = f"; see the column `{column}` with --format json" if column else ""
    rest = [f"and {len(lines) - _MOST_LINES} more{where}"] if len(lines) > _MOST_LINES else []
    return [f"{label}: {line}" for line in lines[:_MOST_LINES] + rest]


def _lies_in(old: OldEval, folder: Path) -> bool:
    return any(path.is_relative_to(folder) for path in {old.path, *old.graded_in, *(row.path for row in old.rows)})


def _totals(evals: pl.DataFrame) -> list[str]:
    total = evals.select(pl.col(pl.Int64).sum()).row(0, named=True)
    statuses = evals["status"].value_counts().sort("count", "status", descending=True).rows()
    lines = {
        f"Evals: {', '.join(f'{count:,} ' + status.replace('_', ' ') for status, count in statuses)}": True,
        "Rows: {rows:,}, of which {cases:,} cases, {held:,} held and {rejected:,} rejected": True,
        "Criteria: {exact:,} exact, {approximate:,} approximate, {not_carried:,} not carried": total["rows"],
        "Tasks: {task_rows:,} row(s) cannot be judged by their text": total["task_rows"],
        "Weak graders: {weak_rows:,} row(s)": total["weak_rows"],
        "Calibration: {labels:,} rejected row(s) test a judge, and are kept as labels": total["labels"],
        "Replay: {agreed:,} of {replayed:,} recorded grades are given again": total["replayed"],
    }
    return [line.format(**total) + "." for line, shown in lines.items() if shown]
