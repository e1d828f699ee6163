"""The stages together, in one process, on tiny workspaces."""

import json

import polars as pl
import pytest
from tests.workspaces import build, write_lines

import casemill
from casemill.dataset.digest import digest_of
from casemill.stages.table import STAGES
from casemill.store.errors import CasemillError

UP_TO_FREEZE = STAGES[:-1]
CASE = "case_id: {name}\ngoal: {goal}\nsuccess_criteria: [{{type: text, contains: Hamlet}}]\n"


def rows(root, query):
    return casemill.Project(root).sql(query).rows()


def write_case(root, name, goal, more=""):
    (root / f"data/cases/{name}.yaml").write_text(CASE.format(name=name, goal=goal) + more, encoding="utf-8")


def test_every_record_of_the_sample_is_accounted_for(built_sample):
    lines = (built_sample / "data/inbox/sample-incidents.jsonl").read_text(encoding="utf-8").splitlines()
    answers = pl.read_csv(built_sample / "data/inbox/sample-annotations.csv")
    assert rows(built_sample, "SELECT count(*) FROM incidents") == [(len(lines) - 1,)]
    assert rows(built_sample, "SELECT file, line FROM rejects") == [("sample-incidents.jsonl", 46)]
    assert rows(built_sample, "SELECT count(*), count_if(waiting)::INT FROM annotations") == [(answers.height, 1)]
    ends = "SELECT case_id FROM cases UNION ALL SELECT case_id FROM duplicates"
    promoted = "SELECT incident_id FROM incidents WHERE status = 'promoted' ORDER BY 1"
    assert rows(built_sample, promoted) == rows(built_sample, f"FROM ({ends}) WHERE case_id LIKE 'inc-%' ORDER BY 1")


def test_the_sample_shows_each_kind_of_trouble(built_sample):
    assert rows(built_sample, "FROM duplicates") == [("inc-015", "inc-014")]
    assert rows(built_sample, "SELECT case_id, code FROM held WHERE case_id LIKE 'inc-%' ORDER BY 1") == [
        ("inc-034", "conflict"),
        ("inc-035", "conflict"),
        ("inc-036", "disagreement"),
        ("inc-037", "not_caught"),
    ]
    refused = "SELECT status, messages FROM incidents WHERE reason = 'consent was refused'"
    assert rows(built_sample, refused) == [("rejected", "[]")]
    assert ("visa", 3) in rows(built_sample, "SELECT value, shortfall::INT FROM coverage WHERE shortfall > 0")


def test_the_digest_is_of_the_content_and_not_of_the_file(built_sample, tmp_path):
    digest = json.loads((built_sample / "data/dataset/manifest.json").read_text())["digest"]
    cases = pl.read_parquet(built_sample / "data/dataset/cases.parquet")
    cases.reverse().select(reversed(cases.columns)).write_parquet(tmp_path / "same.parquet", row_group_size=7)
    cases.with_columns(pl.col("goal").str.replace("LHR", "LGW")).write_parquet(tmp_path / "other.parquet")
    assert digest_of(tmp_path / "same.parquet") == digest != digest_of(tmp_path / "other.parquet")


def test_authored_text_is_kept_and_personal_data_in_it_is_held_until_allowed(empty):
    write_case(empty, "play", "Which play did William Shakespeare set in Denmark? Mail jo@example.com")
    write_case(empty, "mail", "Send the play to rosa.klein@gmail.com")
    build(empty, UP_TO_FREEZE)
    assert rows(empty, "SELECT goal FROM cases") == [
        ("Which play did William Shakespeare set in Denmark? Mail jo@example.com",)
    ]
    ((case_id, reason),) = rows(empty, "SELECT case_id, reason FROM held")
    assert (case_id, "EMAIL in goal" in reason, "rosa" in reason) == ("mail", True, False)

    (empty / "data/cases/ruling.yaml").write_text("{decision: allow, target: mail, reviewer: desk, reason: public}")
    assert build(empty, UP_TO_FREEZE)["counts"]["cases"] == 2


def test_freeze_refuses_a_leak_that_got_past_the_earlier_stages(sample):
    before = (sample / "data/dataset/cases.parquet").read_bytes()
    path = sample / "data/build/validate/candidates.parquet"
    pl.read_parquet(path).with_columns(pl.col("goal") + " 13912345678").write_parquet(path)
    with pytest.raises(CasemillError, match="PHONE in goal") as refusal:
        build(sample, ["freeze"])
    assert "13912345678" not in str(refusal.value)
    assert (sample / "data/dataset/cases.parquet").read_bytes() == before


def test_a_bad_case_is_set_aside_with_its_line_and_the_rest_goes_on(empty):
    write_case(empty, "good", "Name a play")
    write_case(empty, "bad", "Name another", "sucess_criteria: []\n")
    assert build(empty, UP_TO_FREEZE)["counts"]["cases"] == 1
    assert rows(empty, "SELECT file, line, reason FROM rejects") == [
        ("data/cases/bad.yaml", 4, "unknown key sucess_criteria. Did you mean success_criteria?")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CASE.format(name="b", goal="g") + "behaviours: [be-kind]",
            "b.yaml: the behaviour be-kind is not in data/spec",
        ),
        (CASE.format(name="a", goal="g"), "the case_id a is already used in data/cases/a.yaml"),
        ("case_id: b\ngoal: [", "b.yaml, line 3: not valid YAML"),
        ("{decision: retire, target: a, reviewer: desk}", "b.yaml, line 1: reason: this key is required"),
    ],
)
def test_a_fault_in_what_curators_wrote_stops_the_build(empty, text, message):
    write_case(empty, "a", "Name a play")
    (empty / "data/cases/b.yaml").write_text(text)
    with pytest.raises(CasemillError, match=message):
        build(empty, UP_TO_FREEZE)


def test_a_retired_case_leaves_with_its_author_and_reason(empty):
    write_case(empty, "a", "Name a play")
    (empty / "data/cases/r.yaml").write_text("{decision: retire, target: a, reviewer: desk, reason: outdated}")
    assert build(empty, UP_TO_FREEZE)["counts"]["cases"] == 0
    assert rows(empty, "SELECT reason FROM rejects") == [("a was retired by desk: outdated",)]


def test_a_curators_refusal_of_consent_takes_the_text_out_of_the_tables(empty):
    write_lines(
        empty / "data/inbox/a.jsonl", [{"id": "i1", "consent": True, "input": "my secret plan", "output": "ok"}]
    )
    (empty / "data/cases/d.yaml").write_text("{decision: reject, incident_id: i1, reviewer: desk, consent: false}")
    build(empty, UP_TO_FREEZE)
    assert rows(empty, "SELECT status, messages FROM incidents") == [("rejected", "[]")]


def test_tools_are_drafted_from_those_seen(sample):
    (sample / "data/tools.yaml").write_text("# Ours.\ntools:\n  booking_get: {writes: true}\n")
    found = {row["tool"]: row["writes"] for row in casemill.Project(sample).tools(draft=True)}
    assert {name for name, writes in found.items() if writes} == {
        "booking_get",
        "booking_create",
        "booking_cancel",
        "refund_issue",
    }
    text = (sample / "data/tools.yaml").read_text()
    assert text.startswith("# Ours.\n")
    assert "flight_search:\n    writes: false" in text


def test_a_decision_on_an_incident_that_is_not_here_is_seen(empty):
    (empty / "data/cases/d.yaml").write_text("{decision: reject, incident_id: i1, reviewer: desk}")
    build(empty, UP_TO_FREEZE)
    assert rows(empty, "SELECT file FROM rejects WHERE reason LIKE '%casemill archive%'") == [("data/cases/d.yaml",)]


def test_the_cache_never_outlives_what_decides_a_case(sample):
    def status():
        build(sample, UP_TO_FREEZE)
        return rows(sample, "SELECT status FROM incidents WHERE incident_id = 'inc-040'")[0][0]

    decision = sample / "data/cases/d.yaml"
    decision.write_text("{decision: promote, incident_id: inc-040, reviewer: desk, must_contain: e-visa}")
    assert status() == "promoted"
    decision.write_text("{decision: promote, incident_id: inc-040, reviewer: desk, must_contain: visa}")
    assert status() == "held"
    before = build(sample, UP_TO_FREEZE)["digest"]
    (sample / "data/tools.yaml").write_text("tools: {refund_issue: {writes: false}}")
    assert build(sample, UP_TO_FREEZE)["digest"] != before
