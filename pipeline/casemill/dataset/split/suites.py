"""Each case's suite, and the smoke set."""

import polars as pl

from casemill.dataset.dedupe.sketch import stable_hash

SUITE_OF_SOURCE = {"spec": "golden", "expert": "golden", "incident": "regression", "synthetic": "challenge"}
# With few behaviours and risks to cover, the smoke set is filled up to this, or to a tenth of dev if that is less.
ENOUGH_FOR_SMOKE = 10


def assign_suites(cases: pl.DataFrame) -> pl.DataFrame:
    return cases.with_columns(suite=pl.coalesce("suite", pl.col("source").replace(SUITE_OF_SOURCE)))


def pick_smoke(cases: pl.DataFrame) -> pl.DataFrame:
    """Adds dev cases to the smoke set until it has each behaviour, each slice of a high-risk case, and each suite.

    Authored and released members stay. The others come in a fixed order, so new cases seldom displace them.
    """
    cases = cases.with_columns(smoke=pl.col("smoke") | pl.col("released_smoke"))
    behaviours = pl.col("slices").list.filter(pl.element().str.starts_with("behaviour:"))
    risky = pl.when(risk="high").then(pl.col("slices").list.eval("high " + pl.element())).otherwise([])
    dev = cases.filter(split="dev").select(
        "case_id", "smoke", "needs_judge", "source", needs=pl.concat_list(behaviours, risky, "suite:" + pl.col("suite"))
    )
    covered = set(dev.filter("smoke")["needs"].explode().unique())
    ranked = dev.with_columns(lot=pl.Series(map(stable_hash, dev["case_id"]), dtype=pl.UInt64))
    ranked = ranked.sort("needs_judge", pl.col("source") == "synthetic", "lot").with_row_index("rank")
    first_with = ranked.select("rank", "needs").explode("needs").group_by("needs").agg(pl.col("rank").min())
    picked = []
    # The need whose first case comes last is the rarest, and that case often meets common needs too.
    for need, rank in first_with.sort("rank", descending=True).iter_rows():
        if need not in covered:
            picked.append(ranked["case_id"][rank])
            covered.update(ranked["needs"][rank])
    others = ranked.filter(~pl.col("smoke"), ~pl.col("case_id").is_in(picked))["case_id"]
    room = min(ENOUGH_FOR_SMOKE, dev.height // 10) - (dev.height - len(others))
    picked += others.head(max(room, 0)).to_list()
    return cases.with_columns(smoke=pl.col("smoke") | pl.col("case_id").is_in(picked))
