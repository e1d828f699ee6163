"""Every table that SQL can name."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

from casemill.store.catalog import Source
from casemill.store.workspace import Workspace

# Table: its stage, its file, and its contract in casemill_schemas.
BUILT = {
    "annotations": ("validate", "annotations", "tables:ANNOTATIONS"),
    "rejects": ("validate", "rejects", "tables:REJECTS"),
    "held": ("freeze", "held", "tables:HELD"),
    "duplicates": ("dedupe", "duplicates", "tables:DUPLICATES"),
    "migration": ("migrate", "migration", ""),
    "replacements": ("validate", "replacements", ""),
    "provenance": ("freeze", "provenance", ""),
    "incident_records": ("validate", "incidents", "tables:INCIDENTS"),
    "incident_outcomes": ("freeze", "outcomes", "tables:OUTCOMES"),
    "incident_groups": ("dedupe", "incident_groups", ""),
    "incident_tags": ("tag", "incident_slices", ""),
}
VIEWS = (
    "incidents", "case_slices", "coverage", "coverage_pairs", "drift", "ages",
    "slice_counts", "tag_sets", "tag_values", "dimensions",
)  # fmt: skip


def tables(workspace: Workspace, version: str | None = None) -> dict[str, Callable[[], Source]]:
    return {
        "cases": lambda: [workspace.built(workspace.dataset / "cases.parquet")],
        **{name: partial(_built, workspace, stage, file) for name, (stage, file, _) in BUILT.items()},
        **{name: partial(sql_file, name) for name in VIEWS},
        "wanted_slices": partial(_wanted_slices, workspace),
        "audit_settings": lambda: f"SELECT {workspace.params.coverage.recent_days} AS recent_days",
        "audit_day": lambda: "SELECT current_date AS as_of",
    }


def sql_file(name: str) -> str:
    return files(__package__).joinpath("sql", f"{name}.sql").read_text(encoding="utf-8")


def _built(workspace: Workspace, stage: str, name: str) -> list[Path]:
    return [workspace.built(workspace.table(stage, name))]


def _wanted_slices(workspace: Workspace) -> Source:
    """Slices that must be listed even when empty: those of targets, rules and the spec's behaviours."""
    import pyarrow as pa

    params, behaviours = workspace.params, {f"behaviour:{each.id}" for each in workspace.spec.behaviours}
    rows = [
        dict(
            zip(("dimension", "value"), name.split(":", 1), strict=True),
            target=params.coverage.targets.get(name),
            least=1 if name in behaviours else None,
        )
        for name in sorted({*params.coverage.targets, *params.slices.rules, *behaviours})
    ]
    schema = pa.schema({"dimension": pa.string(), "value": pa.string(), "target": pa.int64(), "least": pa.int64()})
    return pa.Table.from_pylist(rows, schema)
