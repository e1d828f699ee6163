"""Recorded outputs through the new criteria, beside the grades that they once got."""

from collections.abc import Iterator

import polars as pl

from casemill.grading.grade import grade
from casemill.grading.legacy import read_choice
from casemill.grading.trace import Trace
from casemill.grading.verdict import overall
from casemill.migrate.old_eval import Json, OldEval, Recording
from casemill.store.cases import row_to_fields
from casemill_schemas.case import Case

_PASSED = {"pass": True, "fail": False, "could_not_run": None}


def replay(old: OldEval, cases: pl.DataFrame) -> Iterator[Json]:
    """`cases` are some of the eval's, with their `row`."""
    rows = cases.filter(pl.col("row").is_in({recording.row for recording in old.recordings}))
    by_row = {row["row"]: Case.model_validate(row_to_fields(row)) for row in rows.iter_rows(named=True)}
    for recording in old.recordings:
        if case := by_row.get(recording.row):
            for criterion, recorded, replayed in _comparisons(case, recording):
                where = {"eval": old.name, "case_id": case.case_id, "run": recording.run, "criterion": criterion}
                yield where | {"recorded": recorded, "replayed": replayed}


def _comparisons(case: Case, recording: Recording) -> Iterator[tuple[str | None, bool, bool | None]]:
    """Criterion by criterion where the old grades name them, else for the case as a whole."""
    if recording.judged:
        reply, choice = recording.judged
        for judge in (each for each in case.success_criteria if each.type == "judge"):
            if judge.classify:
                yield judge.rubric, choice in judge.classify.passing, read_choice(judge.classify, reply)[2]
        return
    verdicts = grade(case, Trace([*case.messages, *recording.output], start=len(case.messages)))
    named = {
        name: _PASSED[verdict.outcome]
        for criterion, verdict in zip(case.success_criteria, verdicts, strict=False)
        if criterion.type in ("legacy", "opaque", "judge")
        and (name := criterion.rubric if criterion.type == "judge" else criterion.name) in recording.grades
    }
    yield from ((name, recording.grades[str(name)], replayed) for name, replayed in named.items())
    if not named and recording.passed is not None:
        yield None, recording.passed, _PASSED[overall(verdicts)]
