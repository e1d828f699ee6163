"""The tables that only the migrate stage writes."""

import pandera.polars as pa
import polars as pl

from casemill_schemas.tables import TEXTS

_TEXT, _COUNT = pa.Column(pl.String), pa.Column(pl.Int64, pa.Check.ge(0))
_OPTIONAL_TEXT, _VERDICT = pa.Column(pl.String, nullable=True), pa.Column(pl.Boolean, nullable=True)

MIGRATION = pa.DataFrameSchema(
    {
        "eval": pa.Column(pl.String, unique=True),
        "class": _TEXT,
        "rows": _COUNT,  # cases + held + rejected
        "cases": _COUNT,  # before later stages merge or hold any
        "status": pa.Column(pl.String, pa.Check.isin(["migrated", "held", "calibration", "inbox", "not_migrated"])),
        "reason": _OPTIONAL_TEXT,
        "held": _COUNT,
        "rejected": _COUNT,
        "labels": _COUNT,  # rejected rows that became calibration labels
        "task_rows": _COUNT,  # rows that triage takes for tasks, held or not
        "triage": _OPTIONAL_TEXT,
        "exact": _COUNT,  # criteria, by fidelity
        "approximate": _COUNT,
        "not_carried": _COUNT,
        "weak_rows": _COUNT,  # rows whose old grader passes nearly anything, or nothing
        "weakness": _OPTIONAL_TEXT,
        "replayed": _COUNT,  # recorded grades that could be given again
        "agreed": _COUNT,
        "notes": pa.Column(TEXTS),
        "aliases": pa.Column(TEXTS),
        "sets": pa.Column(TEXTS),
        "description": _OPTIONAL_TEXT,
        "file": _TEXT,
    },
    name="migration",
    strict=True,
)
CALIBRATION = pa.DataFrameSchema(
    {
        "label_id": pa.Column(pl.String, unique=True),
        "eval": _TEXT,
        "rubric": _TEXT,
        "rubric_version": _TEXT,
        "criterion": _TEXT,  # a judge criterion, as JSON
        "messages": _TEXT,  # what the output answers, as JSON
        "output": _TEXT,
        "choice": _TEXT,  # the row's own label
        "passed": _VERDICT,  # null when no choice is known to pass
    },
    name="calibration",
    strict=True,
)
RUBRICS = pa.DataFrameSchema(
    {"eval": _TEXT, "rubric": _TEXT, "rubric_version": _TEXT, "definition": _TEXT}, name="rubrics", strict=True
)
REPLAY = pa.DataFrameSchema(
    {
        "eval": _TEXT,
        "case_id": _TEXT,
        "run": _TEXT,
        "criterion": _OPTIONAL_TEXT,  # null for the case as a whole
        "recorded": pa.Column(pl.Boolean),
        "replayed": _VERDICT,  # null when the criterion could not be run
    },
    name="replay",
    strict=True,
)
