"""Every table that SQL can name. Each is opened only when a query needs it."""

import json
from functools import partial
from pathlib import Path

from casemill.store import releases
from casemill.store.catalog import Rows, Source, Tables
from casemill.store.workspace import Workspace

# Table: the stage that writes it, and its file.
BUILT = {
    "annotations": ("validate", "annotations"),
    "held": ("freeze", "held"),
    "duplicates": ("dedupe", "duplicates"),
    "rejects": ("validate", "rejects"),
    "migration": ("migrate", "migration"),
    "replay": ("migrate", "replay"),
    "rubrics": ("migrate", "rubrics"),
    "calibration": ("migrate", "calibration"),
    "replacements": ("validate", "replacements"),
    "provenance": ("freeze", "provenance"),
    "helper.incident_records": ("validate", "incidents"),
    "helper.incident_outcomes": ("freeze", "outcomes"),
    "helper.incident_groups": ("dedupe", "incident_groups"),
    "helper.incident_tags": ("tag", "incident_slices"),
}
# Each has its file in sql/.
VIEWS = (
    *("incidents", "case_slices", "coverage", "coverage_pairs", "gaps", "drift", "ages", "backlog", "funnel"),
    "helper.tag_values",
)
COVERAGE_FILE = "coverage.parquet"
# Says which dataset the files in data/reports describe.
ABOUT_FILE = "about.json"


def tables(workspace: Workspace, version: str | None = None) -> Tables:
    """With a `version`, `cases` and the views over it are that release's."""
    return {
        "cases": lambda: [releases.dataset_folder(workspace, version) / "cases.parquet"],
        **{name: partial(_built, workspace, *place) for name, place in BUILT.items()},
        **{name: partial(sql_file, name.removeprefix("helper.")) for name in VIEWS},
        "versions": lambda: Rows(releases.VERSION_COLUMNS, releases.version_rows(workspace)),
        "case_history": partial(_case_history, workspace),
        "results": partial(_results, workspace),
        "helper.slice_counts": partial(_slice_counts, workspace, version),
        "helper.stored_coverage": lambda: [workspace.reports / COVERAGE_FILE],
        "helper.wanted_slices": partial(_wanted_slices, workspace),
        "helper.audit_settings": lambda: f"SELECT {workspace.params.coverage.recent_days} AS recent_days",
        "helper.audit_day": lambda: "SELECT current_date AS as_of",
    }


def sql_file(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def _built(workspace: Workspace, stage: str, name: str) -> Source:
    return [workspace.built(workspace.table(stage, name))]


def _case_history(workspace: Workspace) -> Source:
    from casemill.versions.history import case_history

    return case_history(workspace)


def _results(workspace: Workspace) -> Source:
    if found := sorted(workspace.runs.glob("*/results.parquet")):
        return found
    import polars as pl

    from casemill_schemas.runs import RESULTS

    return pl.DataFrame(schema=RESULTS)


def _slice_counts(workspace: Workspace, version: str | None) -> Source:
    """The counts that the last build stored, if they are of this very dataset."""
    about, manifest = workspace.reports / ABOUT_FILE, releases.dataset_folder(workspace, version) / "manifest.json"
    if about.is_file() and (workspace.reports / COVERAGE_FILE).is_file() and _digest_in(about) == _digest_in(manifest):
        return "SELECT * EXCLUDE (target, shortfall, detectable_drop) FROM helper.stored_coverage WHERE cases > 0"
    return sql_file("slice_counts")


def _digest_in(path: Path) -> str:
    return json.loads(path.read_bytes())["digest"]


def _wanted_slices(workspace: Workspace) -> Source:
    """Slices to list even when they are empty. A behaviour of the spec wants at least one case."""
    params, behaviours = workspace.params, {f"behaviour:{each.id}" for each in workspace.spec.behaviours}
    rows = [
        dict(
            zip(("dimension", "value"), map(str.strip, name.split(":", 1)), strict=True),
            target=params.coverage.targets.get(name),
            least=1 if name in behaviours else None,
        )
        for name in sorted({*params.coverage.targets, *params.slices.rules, *behaviours})
    ]
    return Rows({"dimension": str, "value": str, "target": int, "least": int}, rows)
