"""Where slices come from. Each source turns rows with an `index` into a table of index, dimension and value."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson
import polars as pl

from casemill.dataset.tag.language import languages

COLUMNS = ("asked", "turns", "tools_used", "metadata", "faults", "failure_layer", "source")

METADATA_KEYS = {
    "topic": ["topic", "intent", "category"],
    "answerable": ["answerable", "answerability"],
    "permission": ["permission", "permissions", "user_role", "role"],
    "device": ["device", "device_type", "platform"],
    "user_group": ["user_group", "segment", "user_segment", "tier", "user_tier", "plan"],
}
LONGEST_VALUE = 60


def from_content(rows: pl.DataFrame) -> pl.DataFrame:
    # In bytes, because a Chinese character says about as much as three Latin ones.
    length, turns = pl.col("asked").str.len_bytes(), pl.col("turns")
    values = rows.select(
        "index",
        language=languages(rows["asked"]),
        length=_first({"short": length < 100, "medium": length < 500, "long": length >= 500}),
        turns=_first({"1": turns <= 1, "2-4": turns <= 4, "5+": turns > 4}),
        tool=_first({"none": pl.col("tools_used").list.len() == 0}),
        permission=_first({"denied": pl.col("faults").str.contains('"kind":"denied"', literal=True)}),
    )
    return pl.concat([_stacked(values), _stacked(rows.select("index", tool="tools_used").explode("tool"))])


def from_fields(rows: pl.DataFrame) -> pl.DataFrame:
    return _stacked(rows.select("index", "risk", "source", "failure_layer"))


def from_behaviours(rows: pl.DataFrame) -> pl.DataFrame:
    return _stacked(rows.select("index", behaviour="behaviours").explode("behaviour"))


def from_metadata(rows: pl.DataFrame, own_keys: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    keys = {**METADATA_KEYS, **own_keys}
    found = [(text, *pair) for text in rows["metadata"].unique() for pair in _slices_of(orjson.loads(text), keys)]
    known = pl.DataFrame(found, schema=dict.fromkeys(("metadata", "dimension", "value"), pl.String), orient="row")
    return rows.select("index", "metadata").join(known, on="metadata").drop("metadata")


def as_given(rows: pl.DataFrame) -> pl.DataFrame:
    """From lists of `dimension:value`. `unknown` is never stored: it is what a dimension with no value counts as."""
    halves = pl.col("slices").str.splitn(":", 2).struct
    named = rows.explode("slices").select(
        "index", dimension=halves[0].str.strip_chars(), value=halves[1].str.strip_chars()
    )
    return named.filter(~pl.col("value").is_in(["", "unknown"]))


def _stacked(values: pl.DataFrame) -> pl.DataFrame:
    return values.unpivot(index="index", variable_name="dimension").drop_nulls()


def _first(conditions: Mapping[str, pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(condition).then(pl.lit(value)) for value, condition in conditions.items())


def _slices_of(metadata: dict[str, Any], keys: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    flat = _flattened(metadata)
    return [
        (dimension, value)
        for dimension, names in keys.items()
        for value in next(filter(None, (_values(flat.get(_plain(name))) for name in names)), [])
    ]


def _flattened(metadata: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in metadata.items():
        name = prefix + _plain(key)
        flat.update(_flattened(value, f"{name}.") if isinstance(value, dict) else {name: value})
    return flat


def _plain(key: str) -> str:
    """So that userGroup is user_group."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _values(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _values(item)]
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    text = " ".join(str(value).lower().split())[:LONGEST_VALUE].rstrip() if isinstance(value, str | int | float) else ""
    return [] if text in ("", "unknown") else [{"true": "yes", "false": "no"}.get(text, text)]
