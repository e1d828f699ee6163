"""What every candidate passes, whatever its source: retirements, and the hold for personal data."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from casemill.dataset.authored import Ruled
from casemill.dataset.validate.rows import TableRow, held_row
from casemill_schemas.review import Ruling


class Screened(NamedTuple):
    kept: pl.DataFrame
    held: list[TableRow]
    retired: dict[str, str]  # case id to reason
    allowed: list[str]  # cases that keep personal data by a curator's ruling


def retired_by(ruling: Ruling) -> str:
    return f"retired by {ruling.reviewer}: {ruling.reason}"


def screen(candidates: pl.DataFrame, leaks: Mapping[str, str], ruled: Ruled) -> Screened:
    names = candidates.select("case_id", "eval", "group_id")
    retired = (
        {row[0]: retired_by(ruling) for row in names.iter_rows() if (ruling := ruled.retirement(*row[:2]))}
        if ruled
        else {}
    )
    held, allowed = [], []
    for case_id, eval_name, group_id in names.filter(pl.col("case_id").is_in(list(leaks.keys() - retired))).iter_rows():
        if ruled.allows("personal_data", case_id, eval_name, group_id):
            allowed.append(case_id)
        else:
            reason = f"it holds what looks like personal data ({leaks[case_id]}); replace it, or use `casemill allow`"
            held.append(held_row(case_id, "personal_data", reason, eval_name))
    gone = [*retired, *(row["case_id"] for row in held)]
    return Screened(candidates.filter(~pl.col("case_id").is_in(gone)), held, retired, allowed)
