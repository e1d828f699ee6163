"""`casemill sql` and `coverage` against the same queries in a bare Python and DuckDB process.

python -m benchmarks.querying [--size 1000000]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import casemill
from benchmarks.timing import timed
from casemill.stages.table import STAGES, run_stage
from casemill.store.cases import case_to_row
from casemill.store.tables import dtypes, frame, table_writer
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.tables import CASES

BARE = """
import sys, duckdb
duckdb.sql("CREATE VIEW cases AS FROM 'data/dataset/cases.parquet'")
print(duckdb.sql(sys.argv[1]).fetchall())
"""
QUERIES = {
    "count": "SELECT count(*) FROM cases",
    "first rows": "SELECT * FROM cases LIMIT 10",
    "group by": "SELECT split, risk, count(DISTINCT group_id) FROM cases GROUP BY ALL",
    "text search": "SELECT count(*) FROM cases WHERE messages LIKE '%order 777%'",
    "JSON": "SELECT success_criteria ->> '$[0].type', count(*) FROM cases GROUP BY ALL",
}
# The least that a hand-written coverage query does: no targets, no `unknown` and no counts of groups.
BARE_COVERAGE = (
    "SELECT slice, count(*), count_if(split = 'dev'), count_if(risk = 'high'), count_if(source = 'synthetic') "
    "FROM (SELECT unnest(slices) AS slice, split, risk, source FROM cases) GROUP BY ALL"
)
BARE_SLICES = (
    "SELECT slice, count(*) FROM (SELECT unnest(slices) AS slice FROM cases) WHERE slice LIKE 'topic:%' GROUP BY ALL"
)
SLICES = "SELECT value, count(*) FROM case_slices WHERE dimension = 'topic' GROUP BY ALL"
PART = 100_000


def synthetic_cases(start, rows, rng):
    def pick(*choices):
        return pl.lit(pl.Series(rng.choice(choices, rows)))

    def numbered(prefix, count):
        return prefix + pl.lit(pl.Series(rng.integers(0, count, rows))).cast(pl.String)

    model = case_to_row(Case(case_id="-", goal="-", success_criteria=[{"type": "reply"}], suite="golden"))
    asked = pl.concat_str(numbered(f" {word} ", 100_000) for word in ("Where is order", "of account", "sent on day"))
    cases = frame([model], CASES).select(pl.all().gather([0] * rows))
    return cases.with_columns(
        case_id="case-" + pl.int_range(start, start + rows).cast(pl.String).str.zfill(9),
        group_id="g-" + (pl.int_range(start, start + rows) * 0.8).cast(int).cast(pl.String),
        messages='[{"content":"' + asked + '","role":"user"}]',
        risk=pick("low", "medium", "high"),
        split=pick("dev", "dev", "dev", "dev", "holdout"),
    ).with_columns(
        slices=pl.concat_list(
            pick("language:en", "language:zh"),
            pick("length:short", "length:medium", "length:long"),
            "risk:" + pl.col("risk"),
            pl.lit("source:expert"),
            numbered("tool:t", 10),
            numbered("topic:t", 200),
            pick("turns:1", "turns:2-4"),
        )
    )


def fill(root, size):
    """An empty build, whose dataset is then replaced and reported on."""
    for stage in STAGES[:-1]:
        run_stage(Workspace(root), stage)
    rng = np.random.default_rng(0)
    with table_writer(root / "data/dataset/cases.parquet", dtypes(CASES)) as append:
        for start in range(0, size, PART):
            append(synthetic_cases(start, min(PART, size - start), rng))
    return timed(root, "casemill", "stage", "report")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    size = parser.parse_args().size
    comparisons = {name: (query, ["sql", query]) for name, query in QUERIES.items()}
    comparisons |= {"case_slices": (BARE_SLICES, ["sql", SLICES]), "coverage": (BARE_COVERAGE, ["coverage"])}
    with tempfile.TemporaryDirectory() as name:
        root = casemill.init(Path(name) / "workspace").root
        report = fill(root, size)
        print(f"{size:,} synthetic cases; the report stage took {report.seconds:.1f} s and {report.peak_mb:.0f} MB.")
        print(f"{'median of 5':12} {'bare s':>8} {'casemill s':>11} {'ratio':>6}")
        for label, (query, arguments) in comparisons.items():
            runs = [
                (timed(root, sys.executable, "-c", BARE, query), timed(root, "casemill", *arguments)) for _ in range(5)
            ]
            bare, ours = (statistics.median(each.seconds for each in side) for side in zip(*runs, strict=True))
            print(f"{label:12} {bare:8.2f} {ours:11.2f} {ours / bare:6.1f}")


if __name__ == "__main__":
    main()
