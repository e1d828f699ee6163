"""Give every case and incident its slices."""

import polars as pl

from casemill.dataset.dedupe.parts import parts
from casemill.dataset.tag.rules import columns_used
from casemill.dataset.tag.slices import COLUMNS
from casemill.dataset.tag.tagging import tag
from casemill.store.progress import progress
from casemill.store.tables import dtypes, read_table, write_table
from casemill.store.workspace import Workspace
from casemill_schemas.placement_tables import CASE_TAGS, INCIDENT_TAGS
from casemill_schemas.tables import CANDIDATES, INCIDENTS

# Dedupe has added to these what each case's duplicates said.
MERGED = ("origins", "behaviours", "risk", "slices")


def run(workspace: Workspace) -> dict[str, object]:
    used = {*COLUMNS, *MERGED, *columns_used(workspace.params.slices.rules, list(CANDIDATES.columns))}
    schema = {name: kind for name, kind in dtypes(CANDIDATES).items() if name in used}
    cases, incidents = _tag_cases(workspace, list(schema)), _tag_incidents(workspace, schema)
    write_table(workspace.table("tag", "case_slices"), cases.sort("case_id"), CASE_TAGS)
    write_table(workspace.table("tag", "incident_slices"), incidents.sort("incident_id"), INCIDENT_TAGS)
    return {"cases": cases.height, "incidents": incidents.height, "slices": cases["slices"].explode().n_unique()}


def _tag_cases(workspace: Workspace, columns: list[str]) -> pl.DataFrame:
    grouped = read_table(workspace.table("dedupe", "grouped"), ["case_id", *MERGED])
    own = ["case_id", *(name for name in columns if name not in grouped.columns)]
    found = progress(parts(workspace.table("validate", "candidates"), own), "tagging cases", "parts")
    joined = (part.join(grouped, on="case_id") for part in found)
    return pl.concat(rows.select("case_id", slices=tag(rows, workspace.params.slices)) for rows in joined)


def _tag_incidents(workspace: Workspace, schema: dict[str, pl.DataType]) -> pl.DataFrame:
    """What only a case has is null, so that one rule serves both."""
    own = ["incident_id", *(name for name in schema if name in INCIDENTS.columns)]
    lacking = {name: pl.lit(None, kind) for name, kind in schema.items() if name not in own}
    found = progress(parts(workspace.table("validate", "incidents"), own), "tagging incidents", "parts")
    filled = (part.with_columns(**lacking | {"source": pl.lit("incident")}) for part in found)
    return pl.concat(rows.select("incident_id", slices=tag(rows, workspace.params.slices)) for rows in filled)
