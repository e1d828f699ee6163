"""Joins incidents to their reviews, and checks the cases of every source."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import polars as pl

from casemill.dataset.assemble.assess import Rules
from casemill.dataset.authored import Ruled, read_authored
from casemill.dataset.validate.admission import Admission
from casemill.dataset.validate.incidents import IncidentJudge, Judged, held_copies
from casemill.dataset.validate.records import Records
from casemill.dataset.validate.rows import TableRow, annotation_row
from casemill.dataset.validate.written import authored_candidates, check_behaviours
from casemill.migrate.stored import read_migrated
from casemill.store.batches import archived
from casemill.store.cache import open_cache
from casemill.store.erasures import erased_ids
from casemill.store.progress import progress
from casemill.store.tables import checked, dtypes, frame, read_table, table_writer, write_table
from casemill.store.workspace import Workspace
from casemill_schemas.tables import ANNOTATIONS, CANDIDATES, HELD, INCIDENTS, REJECTS

# To show one incident, its whole row group is read.
SHOWN_BYTES = 4_000_000


def run(workspace: Workspace) -> dict[str, object]:
    output = partial(workspace.table, "validate")
    authored, rules = read_authored(workspace), Rules.of(workspace)
    check_behaviours(authored, rules)
    written, unrunnable = authored_candidates(authored)
    records = Records([*archived(workspace, "batch"), workspace.table("scrub", "batch")], erased_ids(workspace))
    ruled = Ruled(authored.rulings)
    judge = IncidentJudge(records, (each.decision for each in authored.decisions), ruled, rules, workspace.params.scrub)

    with (
        open_cache(workspace, "validate", judge.settings) as cache,
        table_writer(output("candidates"), dtypes(CANDIDATES)) as append,
        table_writer(output("incidents"), dtypes(INCIDENTS), SHOWN_BYTES) as append_incidents,
    ):
        admission = Admission(append, ruled, workspace.params.scrub)
        incidents = progress(records.incidents(), "building cases", "incidents", len(records))
        annotations = [annotation_row(each, waiting=True) for each in records.waiting()]
        annotations += _admit_incidents(judge.parts(incidents, cache), admission, append_incidents)
        admission.admit_written(frame(written, CANDIDATES))
        migrated = read_migrated(workspace.table("migrate", "candidates"))
        for part in progress(migrated, "checking old evals", "row groups"):
            admission.admit_written(part)
        admission.held += held_copies(records, ruled)
        admission.hold_written([*unrunnable, *read_table(workspace.table("migrate", "held")).iter_rows(named=True)])
        candidates = admission.count()

    set_aside = [*records.rejects, *records.stranded(authored.decisions), *authored.rejects, *admission.rejects]
    rejects = pl.concat([frame(set_aside, REJECTS), read_table(workspace.table("migrate", "rejects"))])
    decided = [*(each.decision for each in authored.decisions), *authored.rulings]
    write_table(output("annotations"), frame(annotations, ANNOTATIONS).sort("incident_id", "record"), ANNOTATIONS)
    write_table(output("held"), frame(admission.held, HELD).sort("case_id"), HELD)
    write_table(output("rejects"), rejects.sort(pl.all()), REJECTS)
    write_table(output("allowed"), _texts("case_id", admission.allowed))
    write_table(
        output("decisions"), _texts("record", (each.model_dump_json(exclude_defaults=True) for each in decided))
    )
    write_table(output("replacements"), records.replacements)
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
    parts: Iterable[list[Judged]], admission: Admission, append: Callable[[pl.DataFrame], None]
) -> Iterator[TableRow]:
    """Writes the incidents and their cases, and yields their annotations' rows."""
    for part in parts:
        leaks = {each.incident["incident_id"]: each.leak for each in part if each.leak}
        stopped = admission.admit(frame((each.candidate for each in part if each.candidate), CANDIDATES), leaks)
        admission.held += [each.held for each in part if each.held]
        for each in part:
            if outcome := stopped.get(each.incident["incident_id"]):
                each.incident["status"], each.incident["reason"] = outcome
            yield from each.annotations
        append(checked(frame((each.incident for each in part), INCIDENTS), INCIDENTS))


def _texts(column: str, values: Iterable[str]) -> pl.DataFrame:
    return pl.Series(column, sorted(values), pl.String).to_frame()
