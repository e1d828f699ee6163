"""Writes the dataset, its manifest, and what became of each record."""

import shutil
from collections import Counter

import polars as pl

from casemill.dataset.digest import combine, row_digests
from casemill.dataset.freeze import PROVENANCE, outcomes, placed_cases
from casemill.dataset.leaks import LeakGuard
from casemill.store.files import write_json
from casemill.store.progress import progress
from casemill.store.tables import checked, dtypes, read_table, table_writer, write_table
from casemill.store.threads import side_by_side
from casemill.store.version import FORMAT_VERSION, VERSION
from casemill.store.workspace import Workspace
from casemill_schemas.tables import CASES, HELD, OUTCOMES


def run(workspace: Workspace) -> dict[str, object]:
    provenance, counts = _write_cases(workspace)
    held = pl.concat(read_table(workspace.table(stage, "held")) for stage in ("validate", "dedupe"))
    duplicates = read_table(workspace.table("dedupe", "duplicates"))
    incidents = read_table(workspace.table("validate", "incidents"), ["incident_id", "status", "reason"])
    statuses = outcomes(incidents, held, duplicates)

    write_table(workspace.table("freeze", "held"), held.sort("case_id"), HELD)
    write_table(workspace.table("freeze", "outcomes"), statuses, OUTCOMES)
    write_table(workspace.table("freeze", "provenance"), provenance)
    totals = {"cases": provenance.height, "held": held.height, "duplicates": duplicates.height}
    manifest = {
        "format_version": FORMAT_VERSION,
        "casemill_version": VERSION,
        "digest": combine([provenance["digest"]]),
        "counts": totals | {name: dict(counter) for name, counter in counts.items()},
    }
    write_json(workspace.dataset / "manifest.json", manifest)
    by_status = Counter(statuses["status"])
    return (
        totals
        | {name: counts["split"][name] for name in ("dev", "holdout")}
        | {f"incidents_{status}": by_status[status] for status in ("pending", "promoted", "held", "rejected")}
    )


def _write_cases(workspace: Workspace) -> tuple[pl.DataFrame, dict[str, Counter[str]]]:
    allowed = read_table(workspace.table("validate", "allowed"))["case_id"]
    guard = LeakGuard(workspace.params.scrub, allowed, workspace.cache / "scanned.parquet")
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("split", "suite", "source", "kind")}
    provenance = [pl.DataFrame(schema=dict.fromkeys([*PROVENANCE, "digest"], pl.String))]
    placements = read_table(workspace.table("split", "placements"))
    # A fixed name, so that what a killed build left is cleared by the next.
    scratch = workspace.cache / "sort"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    parts = placed_cases(workspace.table("validate", "candidates"), placements, scratch)

    def scanned(part: pl.DataFrame) -> pl.Series:
        digests = row_digests(part.select(list(CASES.columns)))
        guard.refuse_leaks(part, digests)
        return digests

    with table_writer(workspace.dataset / "cases.parquet", dtypes(CASES)) as append:
        for part, digests in progress(side_by_side(scanned, parts), "freezing", "row groups"):
            cases = checked(part.select(list(CASES.columns)), CASES)
            append(cases)
            provenance.append(part.select(*PROVENANCE, digests))
            for name, counter in counts.items():
                counter.update(dict(cases[name].value_counts().iter_rows()))
    shutil.rmtree(scratch)
    guard.remember()
    return pl.concat(provenance), counts
