"""What releases remember of where their cases were placed. It holds hashes, and no text."""

import polars as pl

from casemill.dataset.dedupe.facts import read_requests
from casemill.store.batches import archived
from casemill.store.tables import checked, dtypes, read_table
from casemill.store.workspace import Workspace
from casemill_schemas.placement_tables import LEDGER


def read_ledger(workspace: Workspace) -> pl.DataFrame:
    """The rows of every release. A case has several if its text, links or group changed."""
    return pl.concat([pl.DataFrame(schema=dtypes(LEDGER)), *map(read_table, archived(workspace, "placements"))])


def release_ledger(workspace: Workspace) -> pl.DataFrame:
    """The placements of the current dataset that no earlier release has recorded."""
    candidates = workspace.built(workspace.table("validate", "candidates"))
    _, sketches = read_requests(candidates)
    requests = read_table(candidates, ["case_id"]).with_columns(
        digest=sketches.digests, signature=pl.Series(list(map(bytes, sketches.signatures)), dtype=pl.Binary)
    )
    grouped = read_table(workspace.table("dedupe", "grouped"), ["case_id", "links", "smoke"])
    placed = read_table(workspace.table("split", "placements"), ["case_id", "group_id", "split", "smoke"])
    rows = (
        placed.join(grouped, on="case_id", suffix="_authored")
        .join(requests, on="case_id")
        .with_columns(smoke=pl.col("smoke") & ~pl.col("smoke_authored"))
        .select(list(LEDGER.columns))
    )
    unrecorded = rows.join(
        read_ledger(workspace), on=[name for name in rows.columns if name != "signature"], how="anti"
    )
    return checked(unrecorded.sort("case_id"), LEDGER)
