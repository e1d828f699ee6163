import random

import polars as pl
import pytest
from tests.dedupe.mill import case, unlike
from tests.split.test_releases import random_case


@pytest.fixture(scope="module")
def cases():
    rng = random.Random(0)
    return [random_case(rng, f"c{number}", 0) for number in range(420)]


@pytest.mark.parametrize(("share", "splits"), [(0, {"dev"}), (1, {"holdout"})])
def test_the_holdout_may_be_nothing_or_everything(mill, cases, share, splits):
    assert set(mill.build(cases[:30], split={"holdout": share}).placements["split"]) == splits


def test_smoke_is_small_lies_in_dev_and_covers_behaviours_and_high_risk_slices(mill, cases):
    rare = [case(f"rare{number}", unlike(number - 99), behaviours=[f"rare{number}"]) for number in range(10)]
    placed = mill.build(cases + rare).placements
    smoke = placed.filter("smoke")

    assert set(smoke["split"]) == {"dev"}
    assert set(smoke["behaviours"].explode()) == set(placed["behaviours"].explode())
    assert set(smoke.filter(risk="high")["slices"].explode()) == set(placed.filter(risk="high")["slices"].explode())
    assert smoke.height <= 40


def test_smoke_is_filled_up_when_there_is_little_to_cover(mill):
    assert mill.build([case(f"c{number}", unlike(number)) for number in range(200)]).placements["smoke"].sum() == 10


def test_new_cases_move_few_unreleased_ones(mill, cases):
    before = mill.build(cases[:-3]).placements
    both = before.join(mill.build(cases).placements, on="case_id")

    assert (both["split"] != both["split_right"]).mean() < 0.1  # a fresh draw would move a third
    assert both.filter("smoke")["smoke_right"].mean() >= 0.75


def test_a_template_family_that_would_swamp_the_holdout_goes_to_dev(mill):
    for family in "abcdef":
        members = [case(f"{family}{number}", unlike(number), group_id=family) for number in range(40)]

        placed = mill.build(
            [*members, *(case(f"own{n}", unlike(-n)) for n in range(1, 6))], split={"holdout": 0.2}
        ).placed("split")

        assert placed[f"{family}0"] == "dev"


def test_suites_follow_the_source_and_authors_have_the_last_word(mill):
    cases = [case(source, unlike(source), source=source) for source in ("spec", "expert", "incident", "synthetic")]

    mill.build([*cases, case("own", unlike(0), suite="challenge", smoke=True)], split={"holdout": 1})

    assert mill.placements.select("case_id", "suite").rows() == [
        ("expert", "golden"),
        ("incident", "regression"),
        ("own", "challenge"),
        ("spec", "golden"),
        ("synthetic", "challenge"),
    ]
    assert mill.placements.filter("smoke").select("case_id", "split").rows() == [("own", "dev")]


def test_cases_that_carry_their_placement_are_placed_the_same_again(mill, cases):
    placed = mill.build([each | {"metadata": '{"tier":"gold"}'} for each in cases]).placements
    by_id = {each["case_id"]: each for each in cases}
    exported = [by_id[row["case_id"]] | row | {"links": []} for row in placed.iter_rows(named=True)]

    again = mill.build(exported, split={"holdout": 0.5}).placements

    assert again.equals(placed)
    assert again.filter(pl.col("slices").list.contains("user_group:gold")).height
