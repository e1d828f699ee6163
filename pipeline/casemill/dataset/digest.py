"""A dataset's identity: a digest of its content, whatever the order of rows or the bytes of the file."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from casemill.store.tables import row_groups


def row_digests(cases: pl.DataFrame) -> pl.Series:
    """SHA-256 of each row's fields in order of name, each as `name=`, its length in bytes, `:` and its value."""
    spelled = cases.select(pl.concat_str(_fields(cases.schema), ignore_nulls=True).cast(pl.Binary)).to_series()
    return pl.Series("digest", [hashlib.sha256(row).hexdigest() for row in spelled.to_list()], pl.String)


def combine(digests: Iterable[pl.Series]) -> str:
    ordered = pl.concat([pl.Series("digest", [], pl.String), *digests]).sort()
    return hashlib.sha256(ordered.str.join("\n").item().encode()).hexdigest()


def digest_of(path: Path) -> str:
    return combine(map(row_digests, row_groups(path)))


def _fields(schema: Mapping[str, pl.DataType]) -> Iterable[pl.Expr]:
    # A null field is left out, so that a later format can add columns without changing old digests.
    for name in sorted(schema):
        column = pl.col(name)
        items = column.list.eval(pl.concat_str(_sized("", pl.element()))).list.join("")
        yield from _sized(f"{name}=", items if schema[name] == pl.List else column.cast(pl.String))


def _sized(label: str, text: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """In two pieces, so that a long text is copied only once, into its row."""
    return pl.concat_str(pl.lit(label), text.str.len_bytes(), pl.lit(":")), text
