"""Cases that repeat one another exactly."""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
import polars as pl

from casemill.store.canonical import to_json

TASK_COLUMNS = ("kind", "corpus_revision", "follow_ups", "available_tools", "fixtures", "faults")
JUDGEMENT_COLUMNS = ("expected", "success_criteria", "forbidden")
COLUMNS = ("case_id", "source", "messages", "seed_data", *TASK_COLUMNS, *JUDGEMENT_COLUMNS)

# Not all of NFKC, which would make x² the same as x2.
_PLAIN_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_RISKS = pl.Enum(["low", "medium", "high"])


def folded(text: str) -> str:
    """The text whatever its case, width forms and spacing. Signs and punctuation stay."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_WIDTH)
    return " ".join(text.lower().split())


def keys_of(case: Mapping[str, Any]) -> tuple[bytes, bytes]:
    """Hashes of the whole case, equal for duplicates, and of its input, equal where expectations must agree."""
    messages, seed = orjson.loads(case["messages"]), orjson.loads(case["seed_data"])
    now = str(seed.pop("now", "")) if case["source"] == "incident" else ""
    setting = [seed, *(case[name] for name in TASK_COLUMNS)]
    task = _hash([list(_comparable(messages)), setting])
    criteria = [sorted(map(to_json, orjson.loads(case[name]))) for name in ("success_criteria", "forbidden")]
    whole = _hash([task.hex(), case["expected"], criteria])
    if '"type":"legacy"' in case["success_criteria"]:
        return whole, _hash([messages, setting])  # an old eval may be testing case or spacing itself
    if now and now[:4] + "-" in case["success_criteria"]:
        return whole, _hash([task.hex(), now[:10]])  # "tomorrow" is another date on another day
    return whole, task


def _comparable(messages: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Without the ids of calls, which differ from one recording to the next."""
    for message in messages:
        plain = {key: value for key, value in message.items() if key != "tool_call_id"}
        if message["role"] == "user":
            plain["content"] = folded(message.get("content") or "")
        if isinstance(calls := message.get("tool_calls"), list):
            plain["tool_calls"] = [{**call, "id": None} if isinstance(call, dict) else call for call in calls]
        yield plain


def _hash(value: Any) -> bytes:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).digest()[:16]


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
        "links": pl.col("links").explode().unique(),
        "risk": pl.col("risk").cast(_RISKS).max().cast(pl.String),
        "suite": pl.col("suite").drop_nulls().first(),
        "smoke": pl.col("smoke").any(),
        "split": pl.col("split").min(),  # what was seen in dev is no longer unseen
        "group_id": pl.col("group_id").min(),
    }
    merged = copies.group_by("kept").agg(combined.get(name, pl.col(name).first()).alias(name) for name in cases.columns)
    duplicates = copies.filter(pl.col("kept") != pl.col("case_id")).select("case_id", duplicate_of="kept")
    return pl.concat([cases.filter(~repeated), merged.drop("kept")]).sort("case_id"), duplicates.sort("case_id")
