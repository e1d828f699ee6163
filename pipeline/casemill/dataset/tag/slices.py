"""The built-in dimensions, and where their values come from."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson
import polars as pl

from casemill.dataset.tag.language import languages
from casemill.scrub.surrogates import SURROGATE

COLUMNS = ("asked", "turns", "tools_used", "metadata", "faults", "failure_layer", "source")

METADATA_KEYS = {
    "topic": ["topic", "intent", "category"],
    "answerable": ["answerable", "answerability"],
    "permission": ["permission", "permissions", "user_role", "role"],
    "device": ["device", "device_type", "platform"],
    "user_group": ["user_group", "segment", "user_segment", "tier", "user_tier", "plan"],
}
LONGEST_VALUE = 60
# Fields of the case, which a slice of the same name must not contradict.
_FIELDS = ("risk", "source", "failure_layer")
_TEXTS = pl.List(pl.String)


def given_slices() -> pl.Expr:
    """Slices as people gave them. `unknown` is never stored: it is what a dimension without a value counts as."""
    tidy = pl.element().str.replace(r"\s*:\s*", ":")
    return pl.col("slices").list.eval(tidy.filter(~tidy.str.contains("^[^:]*:unknown$")))


def derived_slices(rows: pl.DataFrame, metadata_keys: Mapping[str, Sequence[str]]) -> pl.Series:
    """What the content and metadata of each row say."""
    # A Chinese character says about as much as three Latin ones.
    length = pl.col("asked").str.len_bytes()
    turns = pl.col("turns")
    values = {
        "language": pl.lit(languages(rows["asked"].str.slice(0, 1000).str.replace_all(SURROGATE, " "))),
        "length": _first({"short": length < 100, "medium": length < 500, "long": pl.lit(True)}),
        "turns": _first({"1": turns <= 1, "2-4": turns <= 4, "5+": pl.lit(True)}),
        "tool": _first({"none": pl.col("tools_used").list.len() == 0}),
        "permission": _first({"denied": pl.col("faults").str.contains('"kind":"denied"', literal=True)}),
    }
    content = pl.concat_list(*(f"{name}:" + value for name, value in values.items()), _named("tool", "tools_used"))
    from_metadata = pl.lit(_from_metadata(rows["metadata"], {**METADATA_KEYS, **metadata_keys}))
    return rows.select(overlay(content.list.drop_nulls(), from_metadata, rows)).to_series()


def field_slices() -> pl.Expr:
    return pl.concat_list(f"{name}:" + pl.col(name) for name in _FIELDS).list.drop_nulls()


def behaviour_slices() -> pl.Expr:
    return _named("behaviour", "behaviours")


def overlay(below: pl.Expr, above: pl.Expr, rows: pl.DataFrame) -> pl.Series:
    """The slices of `above`, and those of `below` in the dimensions that `above` says nothing about."""
    both = rows.select(below=below, above=above).with_row_index()
    if not both["above"].list.len().sum():
        return both["below"]
    lower, upper = (
        both.select("index", slice=name)
        .explode("slice")
        .with_columns(dimension=pl.col("slice").str.extract("^([^:]*)"))
        for name in ("below", "above")
    )
    shown = pl.concat([upper, lower.join(upper, on=["index", "dimension"], how="anti")]).group_by("index").agg("slice")
    return both.join(shown, on="index", how="left", maintain_order="left")["slice"].fill_null([])


def _first(conditions: Mapping[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(condition).then(pl.lit(value)) for value, condition in conditions.items())


def _named(dimension: str, column: str) -> pl.Expr:
    return pl.col(column).list.eval(f"{dimension}:" + pl.element())


def _from_metadata(metadata: pl.Series, keys: Mapping[str, Sequence[str]]) -> pl.Series:
    distinct = metadata.unique()
    slices = pl.Series([_slices_of(orjson.loads(each), keys) for each in distinct], dtype=_TEXTS)
    known = pl.DataFrame({"metadata": distinct, "slices": slices})
    return metadata.to_frame("metadata").join(known, on="metadata", how="left", maintain_order="left")["slices"]


def _slices_of(metadata: dict[str, Any], keys: Mapping[str, Sequence[str]]) -> list[str]:
    flat = _flattened(metadata)
    return [
        f"{dimension}:{value}"
        for dimension, names in keys.items()
        for value in next(filter(None, (_values(flat.get(name.lower())) for name in names)), [])
    ]


def _flattened(metadata: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in metadata.items():
        name = prefix + key.lower()
        flat.update(_flattened(value, f"{name}.") if isinstance(value, dict) else {name: value})
    return flat


def _values(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _values(item)]
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    text = " ".join(str(value).lower().split())[:LONGEST_VALUE].rstrip() if isinstance(value, str | int | float) else ""
    return [] if text in ("", "unknown") else [{"true": "yes", "false": "no"}.get(text, text)]
