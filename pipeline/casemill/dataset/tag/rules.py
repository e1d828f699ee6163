"""The user's own slices, as SQL predicates."""

import re
from collections.abc import Mapping

import polars as pl

from casemill.store.catalog import explained, sandbox
from casemill.store.errors import CasemillError

# Decided after tagging, or different from one checkout to the next.
HIDDEN_COLUMNS = ("split", "suite", "smoke", "group_id", "file", "line", "links")
_HINT = "A rule is a condition on asked, metadata, slices, turns, tools_used or a case's fields; text takes 'quotes'."
_CHANGING = re.compile(
    r"\b(?:(?:now|today|random|uuid\w*|gen_random_uuid|get_current_\w+|transaction_timestamp)\s*\(|"
    r"current_(?:date|local)?(?:time(?:stamp)?)?\b|localtime(?:stamp)?\b)"
)


def columns_used(rules: Mapping[str, str], columns: list[str]) -> list[str]:
    words = set(re.findall(r"\w+", " ".join(rules.values()).lower()))
    return [name for name in columns if name in words and name not in HIDDEN_COLUMNS]


def rule_slices(rows: pl.DataFrame, rules: Mapping[str, str]) -> pl.DataFrame:
    """The `index` of each row that a predicate selects, with the rule's name as its `slices`."""
    matches = []
    with sandbox({"tagged": lambda: rows}, ["tagged"]) as connection:
        for name, predicate in rules.items():
            where = f"params.yaml: the rule {name} under slices.rules"
            if changing := _CHANGING.search(re.sub(r"'[^']*'", "", predicate).lower()):
                raise CasemillError(f"{where} uses {changing[0].rstrip('( ')}, which changes. Give a fixed value.")
            with explained(where, _HINT):
                chosen = connection.table("tagged").filter(predicate).select("index").pl()
            matches.append(chosen.with_columns(slices=pl.lit([name])))
    return pl.concat(matches)
