import random
import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from tests.dedupe.mill import Mill, case, unlike

ASK = "My suitcase never arrived in Lisbon, so what does the airline owe me?"
DIMENSIONS = {"topic": 8, "device": 3, "user_group": 4, "permission": 2}


def random_case(rng, name, drift):
    """Mostly unrelated; else near another text or in a shared session. Later batches favour other slices."""
    slices = [
        f"{dimension}:v{(int(rng.expovariate(2.5 / count)) + drift) % count}"
        for dimension, count in DIMENSIONS.items()
        if rng.random() < 0.9
    ]
    return case(
        name,
        f"{unlike(rng.randrange(60))} {rng.choice('abc')}" if rng.random() < 0.15 else unlike(name),
        slices=slices + [f"topic:v{rng.randrange(8)}"] * (rng.random() < 0.1),
        risk=rng.choice(["low", "low", "medium", "high"]),
        source=rng.choice(["expert", "incident", "synthetic"]),
        behaviours=[f"b{rng.randrange(12)}"],
        links=[f"session:{rng.randrange(80)}" for _ in range(2) if rng.random() < 0.08],
    )


def holdout_shares(placements):
    """For each slice of 50 groups or more, `unknown` included, the share of its groups in the holdout."""
    groups = {}
    for slices, group, split in placements.select("slices", "group_id", "split").iter_rows():
        untagged = [f"{name}:unknown" for name in DIMENSIONS if not any(each.startswith(name) for each in slices)]
        for name in slices + untagged:
            groups.setdefault(name, {})[group] = split == "holdout"
    return {name: sum(held.values()) / len(held) for name, held in groups.items() if len(held) >= 50}


def check_releases(seed, sizes, share, churn):
    rng, cases, released, smoke = random.Random(seed), {}, {}, set()
    with tempfile.TemporaryDirectory() as folder:
        mill = Mill(Path(folder))
        for number, size in enumerate(sizes):
            # Retiring or editing can tip a slice that has no unreleased case left to move, so shares may then drift.
            for name in rng.sample(sorted(cases), len(cases) // 10 if churn else 0):
                cases[name] = rng.choice([None, random_case(rng, name, number)])
            cases |= {name: random_case(rng, name, number) for name in (f"{rng.random()}" for _ in range(size))}
            standing = list(filter(None, cases.values()))
            placed = mill.build(standing, split={"holdout": share}).placements
            splits = mill.placed("split")

            assert all(splits.get(name, split) == split for name, split in released.items())
            assert placed.unique(["group_id", "split"]).height == placed["group_id"].n_unique()
            assert smoke & splits.keys() <= set(placed.filter("smoke")["case_id"])
            assert len(splits) + len(mill.held) + len(mill.duplicates) == len(standing)
            if not churn:
                assert released.keys() <= splits.keys()
                off = {
                    name: found for name, found in holdout_shares(placed).items() if abs(found - share) > 0.03 + 1e-9
                }
                assert off == {}
            rng.shuffle(standing)
            assert mill.release().build(standing, split={"holdout": share}).placements.equals(placed)
            released |= splits
            smoke |= set(placed.filter("smoke")["case_id"])


HISTORIES = {
    "seed": st.integers(0, 2**32),
    "sizes": st.lists(st.integers(1, 250), min_size=2, max_size=4),
    "share": st.sampled_from([0.2, 0.1, 0.3, 0.5]),
    "churn": st.booleans(),
}
test_random_releases_never_leak_and_stay_balanced = settings(
    max_examples=3, deadline=None, derandomize=True, phases=[Phase.generate]
)(given(**HISTORIES)(check_releases))


@pytest.mark.slow
@settings(max_examples=25, deadline=None, derandomize=True, phases=[Phase.generate])
@given(**HISTORIES)
def test_many_random_releases(seed, sizes, share, churn):
    check_releases(seed, sizes, share, churn)


@pytest.fixture
def released(mill):
    cases = [
        case("d", unlike(1), split="dev", links=["session:d"]),
        case("h", ASK, split="holdout", links=["session:h"]),
    ]
    mill.build(cases).release()
    return cases


def test_a_newcomer_that_would_link_both_splits_is_held_and_its_neighbours_go_on(mill, released):
    bridge = case("a", f"{ASK} Thanks", links=["session:d"])

    mill.build([*released, bridge, case("b", f"Hi! {ASK}")])

    assert mill.placed("split") == {"b": "holdout", "d": "dev", "h": "holdout"}
    assert mill.held == {"a": "links_splits"}
    assert "d (dev) and h (holdout)" in mill.table("dedupe", "held")["reason"][0]


def test_a_duplicate_that_brings_a_tie_to_the_other_split_is_held_and_not_merged(mill, released):
    mill.build([*released, case("a", ASK, links=["session:d"])])

    assert (mill.held, mill.duplicates) == ({"a": "links_splits"}, {})


def test_a_newcomer_authored_for_the_other_split_is_held(mill, released):
    assert mill.build([*released, case("a", f"Hi! {ASK}", split="dev")]).held == {"a": "links_splits"}


def test_a_released_case_keeps_its_split_whatever_its_author_and_the_share_say(mill, released, capsys):
    mill.build([case("h", unlike(9), split="dev")], split={"holdout": 0})

    assert mill.placed("split") == {"h": "holdout"}
    assert "`split` is ignored in: h" in capsys.readouterr().err


def test_an_edit_that_links_two_released_cases_holds_the_edited_one(mill, released):
    assert mill.build([case("d", f"Hi! {ASK}"), released[1]]).held == {"d": "links_splits"}


def test_a_retired_case_still_binds_its_text_and_its_session(mill, released):
    newcomers = [case("text", f"Hi! {ASK}"), case("session", unlike(3), links=["session:h"]), case("free", unlike(4))]

    mill.build(released[:1]).release().build(newcomers, split={"holdout": 0})

    assert mill.placed("split") == {"free": "dev", "session": "holdout", "text": "holdout"}


def test_branches_that_released_one_request_in_both_splits_hold_the_holdout_copy(mill, released, tmp_path):
    theirs = case("t", f"Hi! {ASK}", split="dev")
    for file in (Mill(tmp_path / "branch").build([theirs]).release().root / "data/archive").iterdir():
        file.rename(mill.root / "data/archive" / file.name)

    assert mill.build([*released, theirs]).held == {"h": "links_splits"}
    assert mill.build(released).held == {}


def test_the_ledger_holds_no_text_and_nothing_twice(mill, released):
    mill.build([*released, case("new", unlike(2))]).release()

    ledger = pl.read_parquet(sorted((mill.root / "data/archive").glob("*.parquet")), glob=False)

    assert sorted(ledger["case_id"]) == ["d", "h", "new"]
    assert not any(word in str(ledger.rows()) for word in ("Lisbon", "session"))
