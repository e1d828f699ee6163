import json

import polars as pl
import pytest
from tests.dedupe.mill import case, incident, unlike

import casemill
from casemill.stages import dedupe

ASK = "My suitcase never arrived in Lisbon, so what does the airline owe me?"


def calling(name, text, *calls, where="success_criteria"):
    criteria = [{"type": "tool_call", "name": tool, "arguments": arguments} for tool, arguments in calls]
    return case(name, f"{unlike(name)} {text}", **{where: criteria})


def test_what_ties_cases_together(mill):
    prompt = {"role": "system", "content": "You are the airline's assistant. " * 50}
    cases = [
        case("text1", ASK),
        case("text2", f"Hi! {ASK}"),
        *(case(f"session{n}", unlike(n), links=["session:s"]) for n in (1, 2)),
        *(case(f"ticket{n}", unlike(n + 2), links=["ticket:s"]) for n in (1, 2)),
        case("word1", unlike(5), links=["curator:bags"]),
        case("word2", unlike(6), group_id="bags"),
        *(case(f"prompt{n}", "-", messages=[prompt, {"role": "user", "content": unlike(n + 6)}]) for n in (1, 2)),
        calling(
            "call1", "", ("cancel", {"booking": "Z7GOZK", "by": "anon1@masked.example.com", "reason": "plans changed"})
        ),
        calling("call2", "", ("cancel", {"booking": "Z7GOZK", "by": "anon2@masked.example.com", "reason": "is ill"})),
        calling("call3", "", ("cancel", {"booking": "K1NW8N"})),
        *(calling(f"vague{n}", "", ("mail", {"to": "anon1@masked.example.com", "day": "2026-01-01"})) for n in (1, 2)),
        *(calling(f"ban{n}", "order 3RK2T9", ("refund", {}), where="forbidden") for n in (1, 2)),
        calling("ban3", "order 9HBUV8", ("refund", {}), where="forbidden"),
    ]

    together = [group for group in mill.build(cases, stages=[dedupe]).groups if len(group) > 1]

    assert together == [[f"{tie}1", f"{tie}2"] for tie in ("ban", "call", "session", "text", "ticket", "word")]


def test_a_group_keeps_its_name_when_a_later_incident_joins(mill):
    first = case("z", ASK, occurred_at="2026-01-01")
    name = mill.build([first]).placed("group_id")["z"]

    mill.build([first, case("a", f"{ASK} Thanks", occurred_at="2026-02-01")])

    assert mill.placed("group_id") == {"a": name, "z": name}


def test_incidents_take_their_cases_groups_and_never_join_two(mill):
    cases = [case("a", unlike(1)), case("b", unlike(2))]
    incidents = [incident(name, unlike(name), links=["session:s"]) for name in "abc"]
    incidents += [incident(name, unlike(name)) for name in "def"]
    expecting = json.dumps({"expected_tools": [{"name": "cancel", "arguments": {"booking": "Z7GOZK"}}]})

    mill.build(cases, incidents, [{"incident_id": name, "record": expecting} for name in "de"])

    of_case, of_incident = mill.placed("group_id"), dict(mill.table("dedupe", "incident_groups").iter_rows())
    assert of_incident["a"] == of_case["a"] != of_case["b"] == of_incident["b"]
    assert of_incident["c"] in of_case.values()
    assert of_incident["d"] == of_incident["e"] != of_incident["f"]


@pytest.mark.shared
@pytest.mark.parametrize(
    "query",
    [
        "SELECT case_id AS id, group_id FROM cases",
        "SELECT incident_id AS id, group_id FROM incidents SEMI JOIN annotations USING (incident_id)",
    ],
)
def test_failed_trials_of_one_airline_task_share_a_group(built_airline, query):
    trials = casemill.Project(built_airline).sql(query).with_columns(task=pl.col("id").str.split("-").list[1])
    tasks = trials.group_by("task").agg(pl.len(), groups=pl.col("group_id").n_unique()).filter(pl.col("len") > 1)

    assert tasks.height > 20
    assert (tasks["groups"] == 1).mean() >= 0.8
    assert trials["group_id"].unique_counts().max() <= trials.height / 10
