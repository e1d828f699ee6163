"""Joins incidents to their reviews, and checks the cases of every source."""

from collections.abc import Callable, Iterable

import polars as pl

from casemill.dataset.assemble.assess import Rules
from casemill.dataset.authored import Authored, Ruled, read_authored
from casemill.dataset.validate.admission import Admission
from casemill.dataset.validate.incidents import held_copies, in_row_groups, judge_all
from casemill.dataset.validate.records import Records
from casemill.dataset.validate.rows import TableRow, annotation_row
from casemill.dataset.validate.written import authored_candidates, check_behaviours
from casemill.store.batches import archived
from casemill.store.erasures import erased_ids
from casemill.store.progress import progress
from casemill.store.tables import checked, dtypes, frame, read_table, row_groups, table_writer, write_table
from casemill.store.workspace import Workspace
from casemill_schemas.tables import ANNOTATIONS, CANDIDATES, HELD, INCIDENTS, REJECTS


def run(workspace: Workspace) -> dict[str, object]:
    authored, rules = read_authored(workspace), Rules.of(workspace)
    check_behaviours(authored, rules)
    written, unrunnable = authored_candidates(authored)
    records = Records([*archived(workspace, "batch"), workspace.table("scrub", "batch")], erased_ids(workspace))
    ruled = Ruled(authored.rulings)

    with (
        table_writer(workspace.table("validate", "candidates"), dtypes(CANDIDATES)) as append,
        table_writer(workspace.table("validate", "incidents"), dtypes(INCIDENTS)) as append_incidents,
    ):
        admission = Admission(append, ruled, workspace.params.scrub)
        annotations = _admit_incidents(records, authored, rules, admission, append_incidents)
        admission.admit_written(frame(written, CANDIDATES))
        for part in progress(row_groups(workspace.table("migrate", "candidates")), "checking old evals", "row groups"):
            admission.admit_written(part)
        admission.held += held_copies(records, ruled)
        admission.hold_written([*unrunnable, *read_table(workspace.table("migrate", "held")).iter_rows(named=True)])
        candidates = admission.count()

    rejects = pl.concat(
        [
            frame([*records.rejects, *authored.rejects, *admission.rejects], REJECTS),
            read_table(workspace.table("migrate", "rejects")),
        ]
    )
    replacements = [(*key, count) for key, count in sorted(records.replacements.items())]
    decided = [*(each.decision for each in authored.decisions), *authored.rulings]
    for name, table, contract in (
        ("decisions", _texts("record", (each.model_dump_json(exclude_defaults=True) for each in decided)), None),
        ("annotations", frame(annotations, ANNOTATIONS).sort("incident_id", "record"), ANNOTATIONS),
        ("held", frame(admission.held, HELD).sort("case_id"), HELD),
        ("rejects", rejects.sort(pl.all()), REJECTS),
        ("allowed", _texts("case_id", admission.allowed), None),
        (
            "replacements",
            pl.DataFrame(replacements, {"type": pl.String, "field": pl.String, "count": pl.Int64}, orient="row"),
            None,
        ),
    ):
        write_table(workspace.table("validate", name), table, contract)
    return {
        "incidents": len(records),
        "annotations": len(annotations),
        "annotations_waiting": sum(row["waiting"] for row in annotations),
        "authored_cases": len(authored.cases),
        "decisions": len(authored.decisions),
        "candidates": candidates,
        "held": len(admission.held),
        "rejects": rejects.height,
    }


def _admit_incidents(
    records: Records, authored: Authored, rules: Rules, admission: Admission, append: Callable[[pl.DataFrame], None]
) -> list[TableRow]:
    """Writes the incidents and their cases, and returns the annotations' rows."""
    annotations = [
        annotation_row(each, waiting=True)
        for name, waiting in records.annotations.items()
        if name not in records
        for each in waiting
    ]
    judged = judge_all(
        records, (each.decision for each in authored.decisions), admission.ruled, rules, admission.params
    )
    for part in in_row_groups(progress(judged, "building cases", "incidents", len(records))):
        stopped = admission.admit(frame((each.candidate for each in part if each.candidate), CANDIDATES))
        for each in part:
            if outcome := stopped.get(each.incident["incident_id"]):
                each.incident["status"], each.incident["reason"] = outcome
            annotations += each.annotations
        admission.held += [each.held for each in part if each.held]
        append(checked(frame((each.incident for each in part), INCIDENTS), INCIDENTS))
    return annotations


def _texts(column: str, values: Iterable[str]) -> pl.DataFrame:
    return pl.Series(column, sorted(values), pl.String).to_frame()
