"""Merge exact duplicates, group related cases and incidents, and hold what contradicts or would leak."""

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
    cases, duplicates = _grouped_cases(workspace)
    allowed = [
        each.target for each in read_rulings(workspace) if each.decision == "allow" and each.hold != "personal_data"
    ]
    targets = (pl.col("case_id"), "eval:" + pl.col("eval"), "group:" + pl.col("group_id"))
    cases = cases.with_columns(allowed=pl.any_horizontal(each.is_in(allowed) for each in targets).fill_null(False))
    held = pl.concat([holds.split_links(cases), holds.conflicts(cases)]).unique("case_id", keep="first")
    kept = cases.join(held, on="case_id", how="anti", maintain_order="left")

    merged = duplicates.join(cases, left_on="duplicate_of", right_on="case_id").select("case_id", "group_id")
    incident_groups = _grouped_incidents(workspace, pl.concat([cases.select("case_id", "group_id"), merged]))

    write_table(workspace.table("dedupe", "grouped"), kept.select(list(GROUPED.columns)), GROUPED)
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


def _grouped_cases(workspace: Workspace) -> tuple[pl.DataFrame, pl.DataFrame]:
    candidates, ledger = workspace.table("validate", "candidates"), read_ledger(workspace)
    texts, sketches = facts.read_requests(candidates)
    released = ledger.group_by("case_id").agg(released=pl.col("split").min(), released_smoke=pl.col("smoke").any())
    cases = facts.read_cases(candidates).with_columns(digest=sketches.digests)
    keys = facts.read_keys(candidates, cases.filter(pl.col("digest").is_duplicated())["row"])
    cases = cases.join(keys, on="row", how="left").join(released, on="case_id", how="left")
    cases, duplicates = merge_duplicates(cases.with_columns(pl.col("released_smoke").fill_null(False)))
    overruled = cases.filter(pl.col("split") != pl.col("released"))["case_id"]
    if len(overruled):
        print(
            f"A released case keeps its split, so `split` is ignored in: {', '.join(overruled[:10])}", file=sys.stderr
        )
    return group_cases(cases, texts, sketches, ledger, workspace.params.dedupe.threshold), duplicates


def _grouped_incidents(workspace: Workspace, case_groups: pl.DataFrame) -> pl.DataFrame:
    path = workspace.table("validate", "incidents")
    incidents = facts.read_incidents(path, workspace.table("validate", "annotations"))
    return group_incidents(incidents, *facts.read_requests(path), case_groups, workspace.params.dedupe.threshold)
