"""What grouping needs to know of each case and incident, read without holding the heavy columns."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from casemill.dataset.dedupe import exact
from casemill.dataset.dedupe.calls import call_links
from casemill.dataset.dedupe.sketch import Sketches, sketch, stable_hash
from casemill.scrub.surrogates import without_numbering

HASHES = pl.List(pl.UInt64)
AUTHORED = ("source", "origins", "behaviours", "risk", "slices", "suite", "smoke", "split", "group_id")


def read_requests(path: Path) -> tuple[list[str], Sketches]:
    """What the user asked in each row, and its sketch."""
    texts = pl.scan_parquet(path, glob=False).select(without_numbering(pl.col("asked"))).collect().to_series().to_list()
    return texts, sketch(texts)


def read_cases(candidates: Path) -> pl.DataFrame:
    """The narrow facts of each candidate, with its `row` in the file."""
    criteria = pl.concat_str("success_criteria", "forbidden")
    rows = pl.scan_parquet(candidates, glob=False).with_row_index("row")
    cases = rows.select(
        "row", "case_id", *AUTHORED, "links", "occurred_at", "eval",
        needs_judge=criteria.str.contains_any(['"type":"judge"', '"type":"opaque"']),
    ).collect()  # fmt: skip
    calling = rows.filter(criteria.str.contains('"type":"tool_call"', literal=True))
    expectations = calling.select("row", "success_criteria", "forbidden", "asked").collect()
    by_calls = pl.DataFrame(
        [(row, call_links(*texts)) for row, *texts in expectations.iter_rows()],
        schema={"row": pl.UInt32, "calls": pl.List(pl.String)},
        orient="row",
    )
    cases = cases.join(by_calls, on="row", how="left", maintain_order="left")
    links = pl.concat_list("links", pl.col("calls").fill_null([]), curator_link("group_id")).list.drop_nulls()
    return cases.with_columns(links=hashed(cases.select(links).to_series())).drop("calls")


def curator_link(column: str) -> pl.Expr:
    """A group id is a curator's word, so either can name the other."""
    return "curator:" + pl.col(column)


def hashed(links: pl.Series) -> pl.Series:
    """Lists of links as lists of numbers, which a ledger can keep without keeping text."""
    distinct = links.explode().unique()
    hashes = pl.Series([stable_hash(link) for link in distinct], dtype=pl.UInt64)
    return links.list.eval(pl.element().replace_strict(distinct, hashes, return_dtype=pl.UInt64)).cast(HASHES)


def read_keys(candidates: Path, rows: pl.Series) -> pl.DataFrame:
    """The `whole` and `input` keys of these rows, and their criteria."""
    schema = {"whole": pl.Binary, "input": pl.Binary}
    parts = [
        part.select("row", "success_criteria", "forbidden").hstack(
            pl.DataFrame([exact.keys_of(case) for case in part.iter_rows(named=True)], schema=schema, orient="row")
        )
        for part in _chosen_rows(candidates, rows.sort(), exact.COLUMNS)
    ]
    empty = pl.DataFrame(schema={"row": pl.UInt32, "success_criteria": pl.String, "forbidden": pl.String} | schema)
    return pl.concat([empty, *parts])


def _chosen_rows(path: Path, rows: pl.Series, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Reads only the row groups that hold one of the sorted rows."""
    with pq.ParquetFile(path) as file:
        start = 0
        for index in range(file.num_row_groups):
            end = start + file.metadata.row_group(index).num_rows
            if len(chosen := rows[rows.search_sorted(start) : rows.search_sorted(end)]):
                yield pl.DataFrame(file.read_row_group(index, columns=columns))[chosen - start].with_columns(row=chosen)
            start = end
