"""All the slices of a case or an incident."""

import polars as pl

from casemill.dataset.tag import slices
from casemill.dataset.tag.rules import rule_slices
from casemill_schemas.params.dataset import SliceParams


def tag(rows: pl.DataFrame, params: SliceParams) -> pl.Series:
    """Within a dimension, a field beats a person's word or a rule, which beat metadata, which beats the content."""
    derived = slices.derived_slices(rows, params.metadata)
    rows = rows.with_columns(derived=derived, given=slices.given_slices())
    tagged = _combined(rows)
    if not params.rules:
        return tagged
    chosen = rule_slices(rows.drop("derived", "given").with_columns(slices=tagged), params.rules)
    return _combined(
        rows.with_columns(
            given=pl.concat_list("given", rows.select(slices=chosen).select(slices.given_slices()).to_series())
        )
    )


def _combined(rows: pl.DataFrame) -> pl.Series:
    said = pl.lit(slices.overlay(pl.col("derived"), pl.col("given"), rows))
    every = pl.lit(slices.overlay(said, slices.field_slices(), rows)).list.concat(slices.behaviour_slices())
    return rows.select(every.list.unique().list.sort()).to_series()
