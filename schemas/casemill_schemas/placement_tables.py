"""The tables that dedupe and tag hand on, and the ledger that a release keeps."""

import pandera.polars as pa
import polars as pl

from casemill_schemas.tables import CANDIDATES, CASES, TEXTS

_ID = pa.Column(pl.String, unique=True)
_HASHES = pa.Column(pl.List(pl.UInt64))
_AUTHORED = ("source", "origins", "behaviours", "risk", "slices", "suite", "smoke", "split")

# One row for each case that goes on. `split` is set only where an author or a release decided it.
GROUPED = pa.DataFrameSchema(
    {
        "case_id": _ID,
        **{name: CANDIDATES.columns[name] for name in _AUTHORED},
        "group_id": pa.Column(pl.String),
        "released_smoke": pa.Column(pl.Boolean),
        "needs_judge": pa.Column(pl.Boolean),
        "links": _HASHES,
    },
    name="grouped",
    strict=True,
)
INCIDENT_GROUPS = pa.DataFrameSchema(
    {"incident_id": _ID, "group_id": pa.Column(pl.String)}, name="incident_groups", strict=True
)
CASE_TAGS = pa.DataFrameSchema({"case_id": _ID, "slices": pa.Column(TEXTS)}, name="case_tags", strict=True)
INCIDENT_TAGS = pa.DataFrameSchema({"incident_id": _ID, "slices": pa.Column(TEXTS)}, name="incident_tags", strict=True)

LEDGER = pa.DataFrameSchema(
    {
        "case_id": _ID,
        "group_id": CASES.columns["group_id"],
        "split": CASES.columns["split"],
        "smoke": pa.Column(pl.Boolean),  # picked by casemill, not by an author
        "links": _HASHES,
        "digest": pa.Column(pl.UInt64),  # of what the user asked
        "signature": pa.Column(pl.Binary),  # its MinHash
    },
    name="ledger",
    strict=True,
)
