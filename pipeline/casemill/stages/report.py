"""Write the report, and the tables that people open in a spreadsheet."""

from pathlib import Path

import polars as pl

from casemill.audit.queries import as_frame
from casemill.audit.report import gather, render, totals
from casemill.audit.tables import ABOUT_FILE, COVERAGE_FILE
from casemill.curate.index import refresh
from casemill.store.files import read_json, replacing, write_json, write_text
from casemill.store.spreadsheet import write_csv
from casemill.store.tables import read_table, write_table
from casemill.store.workspace import Workspace


def run(workspace: Workspace) -> dict[str, object]:
    reports = workspace.reports
    # Without it the slices are counted afresh. What follows then reads those counts instead of repeating the work.
    (reports / ABOUT_FILE).unlink(missing_ok=True)
    coverage = as_frame(workspace, "FROM coverage", None)
    write_table(reports / COVERAGE_FILE, coverage)
    write_json(reports / ABOUT_FILE, {"digest": read_json(workspace.dataset / "manifest.json")["digest"]})

    report = gather(workspace)
    write_text(reports / "report.html", render(report))
    _write_sheet(reports / "coverage.csv", coverage)
    _write_sheet(reports / "drift.csv", as_frame(workspace, "FROM drift", None))
    _write_sheet(reports / "rejects.csv", read_table(workspace.table("validate", "rejects")))
    refresh(workspace)
    return totals(report)


def _write_sheet(path: Path, table: pl.DataFrame) -> None:
    # Excel takes a file without the byte order mark for the local code page.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, table.columns, table.iter_rows())
