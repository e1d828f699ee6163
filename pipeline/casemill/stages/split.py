"""Place every case: its split, its suite, and whether it is in the smoke set."""

from casemill.dataset.split.holdout import assign_splits
from casemill.dataset.split.suites import assign_suites, pick_smoke
from casemill.store.tables import read_table, write_table
from casemill.store.workspace import Workspace
from casemill_schemas.tables import PLACEMENTS


def run(workspace: Workspace) -> dict[str, object]:
    grouped = read_table(workspace.table("dedupe", "grouped")).drop("slices", "links")
    cases = grouped.join(read_table(workspace.table("tag", "case_slices")), on="case_id").sort("case_id")
    cases = pick_smoke(assign_suites(assign_splits(cases, workspace.params.split.holdout)))
    write_table(workspace.table("split", "placements"), cases.select(list(PLACEMENTS.columns)), PLACEMENTS)
    holdout = cases.filter(split="holdout").height
    return {"dev": cases.height - holdout, "holdout": holdout, "smoke": cases["smoke"].sum()}
