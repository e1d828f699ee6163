"""Cases that repeat one another exactly."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import orjson
import polars as pl

from casemill.dataset.dedupe.wording import folded
from casemill.store.canonical import fingerprint, to_json

_SETTING = ("kind", "corpus_revision", "follow_ups", "available_tools", "faults")
COLUMNS = ("source", "messages", "seed_data", "fixtures", *_SETTING, "expected", "success_criteria", "forbidden")

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RISKS = pl.Enum(["low", "medium", "high"])


class Keys(NamedTuple):
    whole: str  # equal for duplicates
    input: str  # equal where expectations must agree,
    circumstances: str  # unless they differ in a key of this JSON object


def keys_of(case: Mapping[str, Any]) -> Keys:
    messages, seed = orjson.loads(case["messages"]), orjson.loads(case["seed_data"])
    now = str(seed.pop("now", "")) if case["source"] == "incident" else ""
    given = _hash([list(_comparable(messages)), seed, *(case[name] for name in _SETTING)])
    criteria = [sorted(map(to_json, orjson.loads(case[name]))) for name in ("success_criteria", "forbidden")]
    circumstances = {
        _hash([each["tool"], each.get("when")]): _hash([each.get("returns"), each.get("error")])
        for each in reversed(orjson.loads(case["fixtures"]))
        if not each.get("synthetic")
    }
    if '"type":"legacy"' in case["success_criteria"]:
        circumstances["wording"] = _hash(messages)  # an old eval may be testing case or spacing itself
    if now and _DATE.search(case["success_criteria"]):
        circumstances["day"] = now[:10]  # "tomorrow" is another date on another day
    return Keys(_hash([given, case["fixtures"], case["expected"], criteria]), given, to_json(circumstances))


def _comparable(messages: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Without the ids of calls, which differ from one recording to the next."""
    for message in messages:
        plain = {key: value for key, value in message.items() if key != "tool_call_id"}
        if message["role"] == "user":
            plain["content"] = folded(message.get("content") or "")
        if isinstance(calls := message.get("tool_calls"), list):
            plain["tool_calls"] = [{**call, "id": None} if isinstance(call, dict) else call for call in calls]
        yield plain


def _hash(value: Any) -> str:
    return fingerprint(value)[:24]


def merge_duplicates(cases: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cases that stay, each with what its duplicates said, and the duplicates.

    A released case is never merged away, since it may leave only with a recorded reason.
    """
    repeated = pl.col("whole").is_not_null() & pl.col("whole").is_duplicated()
    copies = (
        cases.filter(repeated)
        .sort(pl.col("released").is_null(), pl.col("source") == "synthetic", "case_id")
        .with_columns(
            kept=pl.when(pl.col("released").is_null())
            .then(pl.col("case_id").first().over("whole"))
            .otherwise("case_id")
        )
    )
    combined = {
        **{name: pl.col(name).explode().unique(maintain_order=True) for name in ("origins", "behaviours", "slices")},
        "links": pl.col("links").explode().unique().sort(),
        "risk": pl.col("risk").cast(_RISKS).max().cast(pl.String),
        "suite": pl.col("suite").drop_nulls().first(),
        "smoke": pl.col("smoke").any(),
    }
    merged = copies.group_by("kept").agg(combined.get(name, pl.col(name).first()).alias(name) for name in cases.columns)
    duplicates = copies.filter(pl.col("kept") != pl.col("case_id")).select("case_id", duplicate_of="kept")
    return pl.concat([cases.filter(~repeated), merged.drop("kept")]).sort("case_id"), duplicates.sort("case_id")
