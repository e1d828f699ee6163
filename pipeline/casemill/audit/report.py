"""The HTML report: what it says, gathered by SQL, and its one page."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from casemill.audit.heat import HeatMap, heat_map, telling_pairs
from casemill.audit.queries import execute, pair_query
from casemill.audit.tables import sql_file, tables
from casemill.store.catalog import sandbox
from casemill.store.files import read_json
from casemill.store.releases import dataset_folder
from casemill.store.workspace import Workspace
from casemill.versions.diff import Diff, since_last_release

Row = dict[str, Any]
_TABLES = ("coverage", "coverage_pairs", "gaps", "drift", "ages", "backlog", "funnel", "rejects", "replacements")
_LISTINGS = {
    **{name: f"FROM {name}" for name in ("coverage", "gaps", "drift", "ages", "backlog")},
    "suites": "SELECT suite, count(*) AS cases FROM cases GROUP BY suite ORDER BY cases DESC, suite",
    "rejects": "SELECT file, count(*) AS records FROM rejects GROUP BY file ORDER BY records DESC, file",
    "scrubbing": """
        SELECT type, sum("count") AS replaced, list(field ORDER BY "count" DESC, field) AS fields
        FROM replacements GROUP BY type ORDER BY replaced DESC, type""",
    "old_evals": """
        SELECT status, count(*) AS evals, coalesce(sum(COLUMNS(['rows', 'cases', 'replayed', 'agreed'])), 0)
        FROM migration GROUP BY status ORDER BY evals DESC, status""",
    "weak_graders": "SELECT eval, weak_rows, weakness FROM migration WHERE weak_rows > 0 ORDER BY weak_rows DESC, eval",
}


@dataclass(frozen=True)
class Report:
    digest: str
    as_of: date | None
    recent_days: int
    funnel: Row
    heat_maps: list[HeatMap]
    changes: Diff | None
    listings: dict[str, list[Row]]


def gather(workspace: Workspace, *, today: bool = False) -> Report:
    catalog = dict(tables(workspace))
    if not today:
        catalog["helper.audit_day"] = lambda: sql_file("newest_day")
    with sandbox(catalog, _TABLES) as connection:

        def rows(query: str) -> list[Row]:
            return list(execute(connection, query).rows)

        listings = {name: rows(query) for name, query in _LISTINGS.items()}
        pairs = telling_pairs(_by_dimension(listings["coverage"]))
        return Report(
            digest=read_json(dataset_folder(workspace, None) / "manifest.json")["digest"],
            as_of=rows("FROM helper.audit_day")[0]["as_of"],
            recent_days=workspace.params.coverage.recent_days,
            funnel=rows("FROM funnel")[0],
            heat_maps=[heat_map(*pair, rows(pair_query(*pair))) for pair in pairs],
            changes=since_last_release(workspace),
            listings=listings,
        )


def totals(report: Report) -> dict[str, object]:
    """The figures that `dvc metrics diff` shows."""
    coverage, gaps, drift, backlog = (report.listings[name] for name in ("coverage", "gaps", "drift", "backlog"))
    known = [row for row in coverage if row["value"] != "unknown"]
    return {
        "cases": report.funnel["cases"],
        "slices": len(known),
        "slices_empty": sum(row["cases"] == 0 for row in known),
        "slices_below_target": sum(row["shortfall"] > 0 for row in coverage),
        "shortfall": sum(row["shortfall"] for row in coverage),
        "behaviours_without_a_case": sum(row["gap"] == "behaviour with no case" for row in gaps),
        "values_never_seen": sum(row["never_seen"] for row in drift),
        "backlog": sum(row["waiting"] for row in backlog),
    }


def render(report: Report) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(_FILTERS)
    return environment.get_template("report.html").render(
        vars(report) | report.listings, dimensions=_by_dimension(report.listings["coverage"])
    )


def _by_dimension(coverage: list[Row]) -> dict[str, list[Row]]:
    """In each dimension, the slices that fall short come first."""
    dimensions = defaultdict(list)
    for row in sorted(coverage, key=lambda row: (row["dimension"], -row["shortfall"])):
        dimensions[row["dimension"]].append(row)
    return dimensions


_FILTERS: dict[str, Callable[..., str]] = {
    "number": lambda value: "" if value is None else f"{value:,}",
    "percent": lambda share: "<1%" if 0 < share < 0.01 else f"{share:.0%}",
    "width": lambda part, whole: f"width:{100 * part / (whole or 1):.1f}%",
    "words": lambda name: name.replace("_", " "),
}
