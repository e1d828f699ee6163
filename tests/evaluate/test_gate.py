import json
from xml.etree import ElementTree

import polars as pl
import pytest
from tests.evaluate.fakes import fails_on, question

from casemill import CasemillError

WHO = "owner: o, reason: r"
CASES = [
    question("high", risk="high"),
    question("rude", forbidden=[{"type": "text", "contains": "no"}]),
    *(question(f"zh{n}", slices=["language:zh"]) for n in range(2)),
    *(question(f"en{n}", slices=["language:en"]) for n in range(6)),
]


@pytest.fixture
def blocking(project):
    """The cases that each blocking rule names."""

    def decide(gate, candidate, base=None, **options):
        made = project(CASES, gate)
        made.run("base", base or fails_on(), overwrite=True)
        made.run("new", candidate, overwrite=True, **options)
        return {finding.rule: list(finding.cases) for finding in made.gate("base", "new").blocking}

    return decide


def crashes_on(case_id):
    return lambda turn: 1 / 0 if turn.case_id == case_id else "yes"


def test_a_high_risk_failure_blocks_although_the_baseline_fails_too(blocking):
    assert blocking("", fails_on("high", "en0"), fails_on("high")) == {"no high-risk failure": ["high"]}


def test_a_missing_result_blocks(blocking):
    assert blocking("", crashes_on("en0")) == {"no missing result": ["en0"]}
    assert len(blocking("", fails_on(), slices=["language:en"])["no missing result"]) == 4


def test_a_failed_repeat_does_not_hide_a_missing_one(blocking):
    def agent(turn):
        return "yes" if turn.case_id != "en0" else {1: "no"}[turn.repeat]

    assert blocking("", agent, repeats=2) == {"no missing result": ["en0"]}


def test_a_failure_blocks_where_an_error_cost_the_baseline_its_result(blocking):
    assert blocking("", fails_on("en0"), crashes_on("en0")) == {"no missing result": ["en0"]}
    assert blocking("", fails_on(), crashes_on("en0")) == {}


def test_a_waiver_covers_only_what_it_names(blocking):
    gate = f"waivers: [{{rule: missing_results, cases: en0, {WHO}}}]"

    assert blocking(gate, crashes_on("en0")) == {}
    assert blocking(gate, crashes_on("en1")) == {"no missing result": ["en1"]}
    assert blocking(f"waivers: [{{rule: high_risk, {WHO}}}]", fails_on("high")) == {}


def test_an_invariant_counts_its_own_kind_of_failure(blocking):
    gate = f"invariants: [{{criteria: [forbidden], {WHO}}}, {{slices: language:zh, {WHO}}}]"

    assert blocking(gate, fails_on("rude", "en0", "zh1"), fails_on("rude")) == {
        "no forbidden violation": ["rude"],
        "no failure on language:zh": ["zh1"],
    }


@pytest.mark.parametrize(
    ("bound", "blocks"),
    [
        ("max_drop: 0", False),
        ("max_drop: 0, slices: language:zh", True),
        ("max_drop: 0.5, slices: language:zh", False),
        ("min_success: 0.9", False),
        ("min_success: 0.91", True),
        ("max_newly_broken: 0", True),
        ("max_newly_broken: 1", False),
    ],
)
def test_floors_where_a_gain_hides_a_loss(blocking, bound, blocks):
    found = blocking(f"floors: [{{{bound}, {WHO}}}]", fails_on("zh0"), fails_on("en0"))

    assert list(found.values()) == [["zh0"]] * blocks


@pytest.mark.parametrize(
    ("bound", "blocks"),
    [
        ("metric: tokens, max_increase: 0.5", False),
        ("metric: tokens, max_increase: 0.49", True),
        ("metric: cost, max: 0.00015", False),
        ("metric: cost, max: 0.0001", True),
        ("metric: latency_p95, max: 600", False),
        ("metric: latency_p95, max: 0", True),
        ("metric: cost, max_increase: 9", True),  # the baseline has no price, and what is not measured blocks
    ],
)
def test_limits(blocking, bound, blocks):
    def spends(tokens):
        return lambda turn: turn.add_usage(tokens, 0) or "yes"

    assert bool(blocking(f"limits: [{{{bound}, {WHO}}}]", spends(150), spends(100), price=(1, 1))) == blocks


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ("floors:\n  - {max_drop: 0, owner: o}", "line 2: floors.0.reason: this key is required"),
        (f"floors: [{{{WHO}}}]", "give max_drop"),
        (f"floors: [{{max_drop: 2, {WHO}}}]", "less than or equal to 1"),
        (f"floors: [{{max_drop: 0, slices: language:zn, {WHO}}}]", "no case of the dataset is in the slice"),
        ("floor: []", "Did you mean floors"),
    ],
)
def test_a_rule_that_could_not_work_is_refused(blocking, gate, message):
    with pytest.raises(CasemillError, match=message):
        blocking(gate, fails_on())


def test_the_command_exits_1_and_names_the_cases(project, command):
    made = project(CASES)
    made.run("base", fails_on()), made.run("new", fails_on("high"))

    assert command("gate", "base", "base").output.startswith("Gate passed")
    assert "high  no reply contains 'yes'" in command("gate", "base", "new", status=1).output
    rules = json.loads(command("gate", "base", "new", "--format", "json", status=1).stdout)
    assert [rule["result"] for rule in rules] == ["blocked", "passed"]
    suite = ElementTree.fromstring(command("gate", "base", "new", "--format", "junit", status=1).stdout)[0]
    assert "high: no reply" in suite.find("testcase/failure").text
    assert "Did you mean base" in command("gate", "bas", "new", status=2).output


def test_runs_still_load_after_a_case_is_erased_from_them(project, tmp_path):
    made = project(CASES)
    made.run("base", fails_on()), made.run("new", fails_on("high"))

    for path in tmp_path.glob("data/runs/*/results.parquet"):
        pl.read_parquet(path).filter(pl.col("case_id") != "high").write_parquet(path)

    assert made.gate("base", "new").passed
    assert made.compare("base", "new").slices[0]["cases"] == 9
