"""The user's own slices, as SQL predicates."""

import re
from collections.abc import Mapping

import polars as pl

from casemill.store.catalog import explained, sandbox
from casemill.store.errors import CasemillError

# Decided after tagging, or different from one checkout to the next.
HIDDEN_COLUMNS = ("split", "suite", "smoke", "group_id", "file", "line", "links")
_CHANGING = re.compile(
    r"\b(?:(?:now|today|random|uuid\w*|gen_random_uuid|get_current_\w+|transaction_timestamp)\s*\(|"
    r"current_(?:date|local)?(?:time(?:stamp)?)?\b|localtime(?:stamp)?\b)"
)


def columns_used(rules: Mapping[str, str], columns: list[str]) -> list[str]:
    words = set(re.findall(r"\w+", " ".join(rules.values()).lower()))
    return [name for name in columns if name in words and name not in HIDDEN_COLUMNS]


def rule_slices(rows: pl.DataFrame, rules: Mapping[str, str]) -> pl.Series:
    """For each row, the slices whose predicates hold."""
    table = rows.drop(HIDDEN_COLUMNS, strict=False).with_row_index("_row")
    matches = []
    with sandbox({"tagged": lambda: table}, ["tagged"]) as connection:
        for name, predicate in rules.items():
            where = f"params.yaml, slices.rules, {name}"
            if changing := _CHANGING.search(re.sub(r"'[^']*'", "", predicate).lower()):
                raise CasemillError(
                    f"{where}: {changing[0].rstrip('( ')} would change with every build. Use a fixed value."
                )
            with explained(where):
                chosen = connection.table("tagged").filter(predicate).select("_row").pl()["_row"]
            matches.append(pl.when(pl.int_range(pl.len(), dtype=pl.UInt32).is_in(chosen.implode())).then(pl.lit(name)))
    return rows.select(pl.concat_list(matches).list.drop_nulls()).to_series()
