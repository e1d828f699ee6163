"""Cases that wait for a person after grouping."""

from itertools import groupby
from operator import itemgetter

import polars as pl

from casemill.dataset.authored import Ruled
from casemill.dataset.dedupe.contradictions import CLAIM_COLUMNS, claim_of, contradicted
from casemill_schemas.review import Ruling


def conflicts(cases: pl.DataFrame, rulings: list[Ruling]) -> pl.DataFrame:
    """Cases whose expectations contradict those of a case with the same `input`, unless a ruling allows it."""
    rivals = cases.filter(pl.col("input").is_not_null() & pl.col("input").is_duplicated()).sort("input")
    rivals = rivals.select("input", "case_id", "eval", "group_id", "released", *CLAIM_COLUMNS)
    ruled = Ruled(rulings)
    found = [
        row
        for _, same_input in groupby(rivals.iter_rows(named=True), itemgetter("input"))
        for row in contradicted(claim_of(case, ruled) for case in same_input)
    ]
    clashes = pl.DataFrame(found, schema=dict.fromkeys(("case_id", "rival", "subject"), pl.String), orient="row")
    reason = pl.format(
        "Conflict: it has the same input as {}, and their expectations contradict each other on {}. "
        "Correct or retire one of them, or allow them (they are in group:{}).",
        "rival",
        "subject",
        "group_id",
    )
    return _held(cases.join(clashes, on="case_id"), "conflict", reason)


def split_links(cases: pl.DataFrame) -> pl.DataFrame:
    reason = pl.format(
        "It would link both splits, putting {} in one group, and so leak the holdout. "
        "Change the text, link or `split` that ties them, or retire it.",
        "linked",
    )
    return _held(cases.filter(pl.col("linked").is_not_null()), "links_splits", reason)


def _held(cases: pl.DataFrame, code: str, reason: pl.Expr) -> pl.DataFrame:
    return cases.select("case_id", "eval", stage=pl.lit("dedupe"), code=pl.lit(code), reason=reason)
