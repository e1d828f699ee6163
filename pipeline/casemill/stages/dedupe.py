"""Group related cases and incidents, merge exact duplicates, and hold what contradicts or would leak."""

import sys

import polars as pl

from casemill.dataset.authored import read_rulings
from casemill.dataset.dedupe import facts, holds
from casemill.dataset.dedupe.exact import merge_duplicates
from casemill.dataset.dedupe.groups import group_cases, group_incidents
from casemill.dataset.ledger import read_ledger
from casemill.store.tables import write_table
from casemill.store.workspace import Workspace
from casemill_schemas.placement_tables import GROUPED, INCIDENT_GROUPS
from casemill_schemas.tables import DUPLICATES, HELD


def run(workspace: Workspace) -> dict[str, object]:
    # Grouping comes first, or a new duplicate could bring its ties to a released case and get that one held.
    grouped = _grouped_cases(workspace)
    admitted = grouped.filter(pl.col("linked").is_null())
    keys = facts.read_keys(
        workspace.table("validate", "candidates"), admitted.filter(pl.col("digest").is_duplicated())["row"]
    )
    cases, duplicates = merge_duplicates(admitted.join(keys, on="row", how="left"))
    held = pl.concat([holds.split_links(grouped), holds.conflicts(cases, read_rulings(workspace))])
    kept = cases.join(held, on="case_id", how="anti", maintain_order="left").select(list(GROUPED.columns))
    incident_groups = _grouped_incidents(workspace, grouped.select("case_id", "group_id"))

    write_table(workspace.table("dedupe", "grouped"), kept, GROUPED)
    write_table(workspace.table("dedupe", "duplicates"), duplicates, DUPLICATES)
    write_table(workspace.table("dedupe", "held"), held.sort("case_id"), HELD)
    write_table(workspace.table("dedupe", "incident_groups"), incident_groups, INCIDENT_GROUPS)
    sizes = kept["group_id"].unique_counts()
    return {
        "cases": kept.height,
        "duplicates": duplicates.height,
        "held": held.height,
        "groups": len(sizes),
        "largest_group": sizes.max() or 0,
    }


def _grouped_cases(workspace: Workspace) -> pl.DataFrame:
    candidates, ledger = workspace.table("validate", "candidates"), read_ledger(workspace)
    texts, sketches = facts.read_requests(candidates)
    released = ledger.group_by("case_id").agg(released=pl.col("split").min(), released_smoke=pl.col("smoke").any())
    cases = facts.read_cases(candidates).with_columns(digest=sketches.digests)
    cases = cases.join(released, on="case_id", how="left", maintain_order="left")
    if overruled := cases.filter(pl.col("split") != pl.col("released"))["case_id"].head(10).to_list():
        print(f"A released case keeps its split, so `split` is ignored in: {', '.join(overruled)}", file=sys.stderr)
    cases = cases.with_columns(pl.col("released_smoke").fill_null(False))
    return group_cases(cases, texts, sketches, ledger, workspace.params.dedupe.threshold)


def _grouped_incidents(workspace: Workspace, case_groups: pl.DataFrame) -> pl.DataFrame:
    path = workspace.table("validate", "incidents")
    incidents = facts.read_incidents(path, workspace.table("validate", "annotations"))
    return group_incidents(incidents, *facts.read_requests(path), case_groups, workspace.params.dedupe.threshold)
