"""Cases as table rows, and back."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from casemill.store.canonical import to_json
from casemill.store.tables import row_groups
from casemill_schemas.case import JSON_FIELDS, Case


def case_to_row(case: Case) -> dict[str, Any]:
    nested = case.model_dump(include=set(JSON_FIELDS), exclude_defaults=True)
    row = dict(case)
    for name in JSON_FIELDS:
        row[name] = to_json(nested.get(name, [] if isinstance(row[name], list) else {}))
    return row


def row_to_fields(row: Mapping[str, Any]) -> dict[str, Any]:
    """The case's fields as plain data."""
    return {name: orjson.loads(row[name]) if name in JSON_FIELDS else row[name] for name in Case.model_fields}


def selection(*, split: str | None = None, suite: str | None = None, slices: Sequence[str] = ()) -> pl.Expr:
    """A filter on cases. The suite `smoke` is the smoke set, and a case must be in every one of `slices`."""
    tests = [pl.col("slices").list.contains(name) for name in slices]
    if split not in (None, "all"):
        tests.append(pl.col("split") == split)
    if suite is not None:
        tests.append(pl.col("smoke") if suite == "smoke" else pl.col("suite") == suite)
    return pl.all_horizontal(tests) if tests else pl.lit(True)


def read_cases(path: Path, where: pl.Expr | None = None) -> Iterator[Case]:
    for part in row_groups(path):
        for row in (part if where is None else part.filter(where)).iter_rows(named=True):
            yield Case.model_validate(row_to_fields(row))
