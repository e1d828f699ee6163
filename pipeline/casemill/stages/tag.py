"""Give every case and incident its slices."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from casemill.dataset.tag.rules import columns_used
from casemill.dataset.tag.slices import COLUMNS
from casemill.dataset.tag.tagging import tag
from casemill.store.progress import progress
from casemill.store.tables import dtypes, read_table, row_groups, write_table
from casemill.store.workspace import Workspace
from casemill_schemas.placement_tables import CASE_TAGS, INCIDENT_TAGS
from casemill_schemas.tables import CANDIDATES, INCIDENTS

PART_BYTES = 30_000_000
MERGED = ("origins", "behaviours", "risk", "slices")


def run(workspace: Workspace) -> dict[str, object]:
    params = workspace.params.slices
    schema = dtypes(CANDIDATES)
    wanted = list(dict.fromkeys(["case_id", *COLUMNS, *MERGED, *columns_used(params.rules, list(schema))]))
    blank = pl.DataFrame(schema={name: schema[name] for name in wanted})
    grouped = read_table(workspace.table("dedupe", "grouped"), ["case_id", *MERGED])

    def tagged(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.select("case_id", slices=tag(pl.concat([blank, rows], how="diagonal"), params))

    own = [name for name in wanted if name not in MERGED]
    cases = pl.concat(
        [tagged(blank)]
        + [tagged(part.join(grouped, on="case_id")) for part in _parts(workspace.table("validate", "candidates"), own)]
    )
    shared = ["incident_id", *(name for name in wanted if name in INCIDENTS.columns)]
    incidents = pl.concat(
        [cases.clear()]
        + [
            tagged(part.rename({"incident_id": "case_id"}).with_columns(source=pl.lit("incident")))
            for part in _parts(workspace.table("validate", "incidents"), shared)
        ]
    )
    write_table(workspace.table("tag", "case_slices"), cases.sort("case_id"), CASE_TAGS)
    write_table(
        workspace.table("tag", "incident_slices"),
        incidents.sort("case_id").rename({"case_id": "incident_id"}),
        INCIDENT_TAGS,
    )
    return {"cases": cases.height, "incidents": incidents.height, "slices": cases["slices"].explode().n_unique()}


def _parts(path: Path, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Small row groups, gathered into parts worth a query."""
    gathered, size = [], 0.0
    for group in progress(row_groups(path, columns), "Tagging", "parts"):
        gathered.append(group)
        size += group.estimated_size()
        if size >= PART_BYTES:
            yield pl.concat(gathered, rechunk=True)
            gathered, size = [], 0
    if gathered:
        yield pl.concat(gathered, rechunk=True)
