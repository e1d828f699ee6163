"""All the slices of a case or an incident."""

import polars as pl

from casemill.dataset.tag import slices
from casemill.dataset.tag.rules import rule_slices
from casemill_schemas.params.dataset import SliceParams


def tag(rows: pl.DataFrame, params: SliceParams) -> pl.Series:
    """Within a dimension, a field beats a person's word or a rule, which beat metadata, which beats the content."""
    numbered = rows.with_row_index()
    derived = [slices.from_content(numbered), slices.from_metadata(numbered, params.metadata)]
    given, fields = slices.as_given(numbered.select("index", "slices")), slices.from_fields(numbered)
    behaviours = slices.from_behaviours(numbered)

    def layered(said: pl.DataFrame) -> pl.Series:
        found = pl.concat([_overlaid([*derived, said, fields]), behaviours])
        names = found.select("index", slices=pl.format("{}:{}", "dimension", "value")).unique().sort("index", "slices")
        lists = names.group_by("index", maintain_order=True).agg("slices")
        return numbered.select("index").join(lists, on="index", how="left", maintain_order="left")["slices"]

    if not params.rules:
        return layered(given)
    chosen = rule_slices(numbered.with_columns(layered(given)), params.rules)
    return layered(pl.concat([given, slices.as_given(chosen)]))


def _overlaid(layers: list[pl.DataFrame]) -> pl.DataFrame:
    """For each row and dimension, the values of the last layer that has any."""
    shown = layers[0]
    for layer in layers[1:]:
        shown = pl.concat([shown.join(layer, on=["index", "dimension"], how="anti"), layer])
    return shown
