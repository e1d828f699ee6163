"""The whole stage on tau-airline, checked against its table of customers."""

import json
import re
import shutil
from collections import Counter

import jsonschema
import pytest
from benchmarks.workloads import Workload
from tests.scrub.scrubbing import arguments_of, records, scrub, stage

import casemill
from casemill.intake.inbox import read_inbox
from casemill.scrub.records import texts_of
from casemill_schemas.params.intake import IntakeParams

pytestmark = pytest.mark.shared

NEEDED = {
    "reservation ids": r"\b(?=[A-Z]*\d)[A-Z0-9]{6}\b",
    "flight numbers": r"\bHAT\d{3}\b",
    "travel dates": r"\b2024-\d\d-\d\d|\bMay \d\d?\b",
    "prices": r"\$[\d,]+|\"(?:price|amount)\": ?\d+",
    "airport codes": r"\b[A-Z]{3}\b",
    "payment ids": r"\b(?:credit_card|gift_card|certificate)_\d+",
}


@pytest.fixture(scope="module")
def pairs(shared_data, tmp_path_factory):
    """For each incident, its raw records and its scrubbed ones, the incident first."""
    root = casemill.init(tmp_path_factory.mktemp("airline") / "workspace").root
    for name in ("incidents.jsonl", "annotations.csv"):
        shutil.copyfile(shared_data / "tau-airline" / name, root / "data/inbox" / name)
    scrubbed = records(stage(root))
    return [
        ([incident, *annotations], [each for each in scrubbed if each["incident_id"] == incident["incident_id"]])
        for incident, annotations in read_inbox(root / "data/inbox", IntakeParams())
    ]


def said(some, with_tools=True):
    return "\n".join(text.text for each in some for field, text in texts_of(each) if with_tools or field != "tools")


def calls(incident):
    return [
        (each["tool_calls"][0]["function"]["name"], arguments_of(each))
        for each in incident["messages"]
        if each.get("tool_calls")
    ]


def test_no_customer_or_passenger_survives(pairs, shared_data):
    customers = json.loads((shared_data / "tau-airline/customers.json").read_text())
    people = [{**each["name"], "dob": each["dob"]} for each in customers.values()]
    people += [passenger for each in customers.values() for passenger in each["saved_passengers"]]
    names = {person[part] for person in people for part in ("first_name", "last_name")}
    values = {person["dob"] for person in people} | {each["email"] for each in customers.values()}
    values |= {each["address"][line] for each in customers.values() for line in ("address1", "address2")}
    everything = said([each for _, scrubbed in pairs for each in scrubbed], with_tools=False)

    assert len(pairs) == 200
    assert (
        Counter(word for word in re.findall("[A-Za-z]+", everything) if word != "MIA" and word.title() in names) == {}
    )
    assert [value for value in values if value in everything] == []
    assert re.findall(r"\b19[1-9]\d\b(?:-\d\d-\d\d)|[A-Z][a-z]+ \d\d?(?:th)?, 19[1-9]\d", everything) == []


@pytest.mark.parametrize("kind", NEEDED)
def test_what_a_case_needs_is_unchanged(pairs, kind):
    before, after = (
        Counter(
            (number, found) for number, pair in enumerate(pairs) for found in re.findall(NEEDED[kind], said(pair[side]))
        )
        for side in (0, 1)
    )

    assert (before & after).total() >= 0.99 * before.total() > 1000


def test_arguments_meet_their_schemas_exactly_when_they_did(pairs):
    def validity(incident):
        schemas = {tool["name"]: tool["parameters"] for tool in incident["tools"]}
        return [
            jsonschema.Draft202012Validator(schemas[name]).is_valid(arguments) for name, arguments in calls(incident)
        ]

    before, after = ([each for pair in pairs for each in validity(pair[side][0])] for side in (0, 1))

    assert before == after
    assert sum(before) > 1000


def test_an_expected_call_equals_a_recorded_one_exactly_when_it_did(pairs):
    def equalities(incident, *annotations):
        expected = [
            (call["name"], call.get("arguments")) for each in annotations for call in each.get("expected_tools", ())
        ]
        return [wanted == recorded for wanted in expected for recorded in calls(incident)]

    before, after = ([each for pair in pairs for each in equalities(*pair[side])] for side in (0, 1))

    assert before == after
    assert 0 < sum(before) < len(before)


def test_the_tools_and_the_policy_keep_one_spelling_whoever_the_customer_is(empty, shared_data):
    Workload(seed=7, data=shared_data).write(empty / "data/inbox", 400)

    incidents = [each for each in records(stage(empty)) if "messages" in each]

    for part in (lambda each: json.dumps(each["tools"]), lambda each: each["messages"][0]["content"]):
        assert max(Counter(map(part, incidents)).values()) >= 0.98 * 400


def test_scrubbing_twice_changes_nothing(pairs):
    assert [scrubbed[0]["incident_id"] for _, scrubbed in pairs if scrub(*scrubbed) != scrubbed] == []
