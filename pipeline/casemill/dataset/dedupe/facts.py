"""What grouping needs to know of each case and incident, read without holding the heavy columns."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from casemill.dataset.dedupe import exact
from casemill.dataset.dedupe.calls import annotation_links, case_links
from casemill.dataset.dedupe.parts import parts
from casemill.dataset.dedupe.sketch import Sketches, sketch, stable_hash
from casemill.dataset.dedupe.wording import unnumbered
from casemill.store.tables import read_table

HASHES = pl.List(pl.UInt64)
AUTHORED = ("source", "origins", "behaviours", "risk", "slices", "suite", "smoke", "split", "group_id")


def read_requests(path: Path) -> tuple[list[str], Sketches]:
    """What the user asked in each row, and its sketch."""
    texts = [text for part in parts(path, ["asked"]) for text in unnumbered(part["asked"].to_list())]
    return texts, sketch(texts)


def read_cases(candidates: Path) -> pl.DataFrame:
    """The narrow facts of each candidate, with its `row` in the file."""
    kept = ("case_id", *AUTHORED, "occurred_at", "eval")
    criteria = pl.concat_str("success_criteria", "forbidden")
    narrow = []
    for part in parts(candidates, [*kept, "links", "success_criteria", "forbidden", "asked"]):
        calling = part.with_row_index().filter(criteria.str.contains('"type":"tool_call"', literal=True))
        calls = _each(case_links, calling.select("success_criteria", "forbidden", "asked"))
        part = part.with_row_index().join(
            calling.select("index", calls=calls), on="index", how="left", maintain_order="left"
        )
        links = pl.concat_list("links", pl.col("calls").fill_null([]), curator_link("group_id")).list.drop_nulls()
        needs_judge = criteria.str.contains_any(['"type":"judge"', '"type":"opaque"'])
        narrow.append(part.select(*kept, links=hashed(part.select(links).to_series()), needs_judge=needs_judge))
    return pl.concat(narrow).with_row_index("row")


def read_incidents(incidents: Path, annotations: Path) -> pl.DataFrame:
    rows = read_table(incidents, ["incident_id", "links", "occurred_at", "asked"])
    answers = read_table(annotations, ["incident_id", "record"]).join(rows, on="incident_id")
    calls = answers.select("incident_id", calls=_each(annotation_links, answers.select("record", "asked")))
    rows = rows.join(
        calls.group_by("incident_id").agg(pl.col("calls").explode()),
        on="incident_id",
        how="left",
        maintain_order="left",
    )
    return rows.select("incident_id", "occurred_at", pl.concat_list("links", pl.col("calls").fill_null([])))


def _each(links_of: Callable[..., list[str]], arguments: pl.DataFrame) -> pl.Series:
    return pl.Series([links_of(*row) for row in arguments.iter_rows()], dtype=pl.List(pl.String))


def curator_link(column: str) -> pl.Expr:
    """A group id is a curator's word, so either can name the other."""
    return "curator:" + pl.col(column)


def hashed(links: pl.Series) -> pl.Series:
    """Lists of links as sorted lists of numbers, which a ledger can keep without keeping text."""
    distinct = links.explode().unique()
    hashes = pl.Series([stable_hash(link) for link in distinct], dtype=pl.UInt64)
    return (
        links.list.eval(pl.element().replace_strict(distinct, hashes, return_dtype=pl.UInt64))
        .cast(HASHES)
        # Many times as fast as `list.sort`.
        .list.eval(pl.element().unique().sort())
    )


def read_keys(candidates: Path, rows: pl.Series) -> pl.DataFrame:
    """The `exact.Keys` of these rows, and their criteria."""
    schema = dict.fromkeys(exact.Keys._fields, pl.String)
    found = [
        part.select("row", "success_criteria", "forbidden").hstack(
            pl.DataFrame([exact.keys_of(case) for case in part.iter_rows(named=True)], schema=schema, orient="row")
        )
        for part in _chosen_rows(candidates, rows.sort(), exact.COLUMNS)
    ]
    empty = pl.DataFrame(schema={"row": pl.UInt32, "success_criteria": pl.String, "forbidden": pl.String} | schema)
    return pl.concat([empty, *found])


def _chosen_rows(path: Path, rows: pl.Series, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Reads only the row groups that hold one of the sorted rows."""
    with pq.ParquetFile(path) as file:
        start = 0
        for index in range(file.num_row_groups):
            end = start + file.metadata.row_group(index).num_rows
            if len(chosen := rows[rows.search_sorted(start) : rows.search_sorted(end)]):
                yield pl.DataFrame(file.read_row_group(index, columns=columns))[chosen - start].with_columns(row=chosen)
            start = end
