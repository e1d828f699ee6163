"""The tables of a build as rows of the index."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import orjson
import polars as pl

from casemill.curate.index.filed import count_holds
from casemill.curate.index.ranking import ranked
from casemill.curate.index.words import facets_of, spaced
from casemill.store.progress import progress
from casemill.store.tables import read_table, row_groups
from casemill.store.workspace import Workspace

ASKED_CHARACTERS = 400


def fill(index: sqlite3.Connection, workspace: Workspace, searchable: bool) -> None:
    def table(stage: str, name: str, *columns: str) -> pl.DataFrame:
        return read_table(workspace.table(stage, name), columns)

    incidents = _incidents(workspace)
    gaps = _gaps(workspace, incidents)
    incidents = ranked(incidents.with_columns(thin=pl.col("slices").list.set_intersection(gaps["slice"].to_list())))
    rows = incidents.with_columns(pl.col("signals", "slices", "thin").list.eval(pl.element().sort()).list.join("\n"))
    aliases = incidents.select("incident_id", alias="aliases").explode("alias").drop_nulls().sort(pl.all())
    held = read_table(workspace.table("freeze", "held"))

    _insert(index, "incidents", rows.select(each["name"] for each in index.execute("PRAGMA table_info(incidents)")))
    _insert(index, "aliases", aliases.unique("alias", keep="first"))
    _insert(index, "annotations", table("validate", "annotations", "incident_id", "record"))
    _insert(index, "tallies", _tallies(incidents))
    _insert(index, "held", held.drop("stage"))
    _insert(index, "compared", held.filter(stage="dedupe").drop("stage", "eval"))
    _insert(index, "gaps", gaps)
    for name in ("applied", "seen_by_build"):
        _insert(index, name, table("validate", "decisions", "record").unique())
    count_holds(index)
    if searchable:
        _fill_with_words(index, workspace, rows)
        _fill_cases(index, workspace)
    else:
        facets = ((rank, facets_of(*rest)) for rank, *rest in rows.select("rank", "status", "slices").iter_rows())
        index.executemany("INSERT INTO finder (rowid, facets) VALUES (?, ?)", facets)


def _insert(index: sqlite3.Connection, name: str, rows: pl.DataFrame) -> None:
    marks = ", ".join("?" * rows.width)
    index.executemany(f"INSERT INTO {name} ({', '.join(rows.columns)}) VALUES ({marks})", rows.iter_rows())


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False)


def _incidents(workspace: Workspace) -> pl.DataFrame:
    incidents = (
        _scan(workspace.table("validate", "incidents"))
        .with_row_index("position")
        .select(
            *("position", "incident_id", "status", "reason", "risk", "signals", "turns", "occurred_at"),
            calls="tool_call_count",
            asked=pl.col("asked").str.slice(0, ASKED_CHARACTERS),
            aliases=pl.col("record").str.json_decode(pl.Struct({"aliases": pl.List(pl.String)})).struct[0],
        )
    )
    # After a build that failed midway, the later stages' tables are older and lack some incidents.
    for source in (("dedupe", "incident_groups"), ("tag", "incident_slices"), ("freeze", "outcomes")):
        incidents = incidents.join(_scan(workspace.table(*source)), on="incident_id", how="left", suffix="_at_last")
    went_on = (pl.col("status") == "promoted") & pl.col("status_at_last").is_in(["promoted", "held"])
    return incidents.with_columns(
        *(pl.when(went_on).then(f"{name}_at_last").otherwise(name).alias(name) for name in ("status", "reason")),
        pl.col("slices").fill_null([]),
        group_id=pl.coalesce("group_id", "incident_id"),
    ).collect()


def _gaps(workspace: Workspace, incidents: pl.DataFrame) -> pl.DataFrame:
    """Slices below their target, and once there is a dataset, those that have a pending incident and no case."""
    counts = dict.fromkeys(("cases", "target", "shortfall"), pl.Int64)
    path = workspace.reports / "coverage.parquet"
    coverage = pl.DataFrame(schema={"slice": pl.String, **counts})
    if path.exists():
        named = pl.concat_str("dimension", "value", separator=":").alias("slice")
        coverage = read_table(path).select(named, *(pl.col(name).cast(kind) for name, kind in counts.items()))
    if coverage["cases"].sum():
        wanted = incidents.filter(status="pending").select(slice=pl.col("slices").explode().drop_nulls().unique())
        coverage = coverage.join(wanted, on="slice", how="full", coalesce=True)
    coverage = coverage.with_columns(pl.col("cases", "shortfall").fill_null(0))
    return coverage.filter((pl.col("shortfall") > 0) | (pl.col("cases") == 0))


def _tallies(incidents: pl.DataFrame) -> pl.DataFrame:
    pairs = incidents.select("status", slice=pl.concat_list("slices", pl.lit(""))).explode("slice")
    return pairs.group_by("status", "slice").len("size")


def _fill_with_words(index: sqlite3.Connection, workspace: Workspace, rows: pl.DataFrame) -> None:
    # The full-text index is many times quicker to fill in order of rank, which is not the file's order.
    index.execute("CREATE TEMP TABLE said (rank INTEGER PRIMARY KEY, facets TEXT, words TEXT)")
    places = rows.sort("position").select("rank", "status", "slices").iter_rows()
    texts = progress(_texts(workspace), "Indexing for search", "incidents", rows.height)
    index.executemany(
        "INSERT INTO said VALUES (?, ?, ?)",
        ((rank, facets_of(*rest), spaced(text)) for (rank, *rest), text in zip(places, texts, strict=True)),
    )
    index.execute("INSERT INTO finder (rowid, facets, words) SELECT * FROM said ORDER BY rank")


def _texts(workspace: Workspace) -> Iterator[str]:
    """What a search looks at. The system prompt and tool results are left out, as they would match everything."""
    columns = ["incident_id", "messages", "tools_used", "record"]
    for part in row_groups(workspace.table("validate", "incidents"), columns):
        for incident_id, messages, tools, text in part.iter_rows():
            record = orjson.loads(text)
            said = (each.get("content") for each in orjson.loads(messages) if each["role"] in ("user", "assistant"))
            comments = (each.get("comment") for each in record.get("feedback", ()))
            names = (incident_id, *record.get("aliases", ()), *tools)
            yield "\n".join(filter(None, (*names, record.get("error"), *said, *comments)))


def _fill_cases(index: sqlite3.Connection, workspace: Workspace) -> None:
    frozen = _scan(workspace.built(workspace.dataset / "cases.parquet")).select("case_id", "group_id", "split")
    asked = _scan(workspace.table("validate", "candidates")).select(
        "case_id", pl.col("asked").str.slice(0, ASKED_CHARACTERS), tools=pl.col("tools_used").list.join(" ")
    )
    cases = frozen.join(asked, on="case_id").sort("case_id").with_row_index("number", 1).collect()
    _insert(index, "cases", cases)
    words = map(spaced, cases["asked"] + " " + cases["tools"])
    texts = progress(enumerate(words, 1), "Indexing for search", "cases", cases.height)
    index.executemany("INSERT INTO case_finder (rowid, words) VALUES (?, ?)", texts)
