"""Migrated cases as their stage stores them. The validate stage, which alone reads them, makes them whole.

A column that no old eval or plan can fill is left out. `asked` is null where it is the goal, which spares a third copy
of nearly every question.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from casemill.store.cases import case_to_row
from casemill.store.tables import dtypes, row_groups
from casemill_schemas.case import Case
from casemill_schemas.tables import CANDIDATES

if TYPE_CHECKING:
    from casemill.migrate.old_eval import OldEval

_MAPPED = {
    *("case_id", "origins", "kind", "goal", "messages", "available_tools", "fixtures", "success_criteria", "slices"),
    *("asked", "turns", "tools_used", "file", "line", "eval"),
}
_BLANK = case_to_row(Case(case_id="-", goal="-")) | {"links": [], "metadata": "{}"}
_TYPES = dtypes(CANDIDATES)


def stored_types(evals: Iterable["OldEval"]) -> dict[str, pl.DataType]:
    planned = {name for old in evals for name, written in old.plan or () if written}
    return {name: kind for name, kind in _TYPES.items() if name in _MAPPED or name in planned}


def with_blanks(rows: pl.DataFrame, types: Mapping[str, pl.DataType] = _TYPES) -> pl.DataFrame:
    missing = types.keys() - rows.columns
    return rows.with_columns(pl.lit(_BLANK.get(name), types[name]).alias(name) for name in sorted(missing))


def read_migrated(path: Path) -> Iterator[pl.DataFrame]:
    """Whole candidates, part by part."""
    for part in row_groups(path):
        yield with_blanks(part).with_columns(pl.coalesce("asked", "goal")).select(list(_TYPES))
