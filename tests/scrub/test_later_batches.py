import json

import pytest
from tests.scrub.scrubbing import annotation, assistant, incident, result, scrub, scrub_rows, user

pytestmark = pytest.mark.usefixtures("without_tagger")

PEOPLE = result([{"first_name": "Zorbu"}, {"first_name": "Quaxl", "phone": "13912345678"}])
RAW = incident(user("the blue heron plan"), PEOPLE, aliases=["trace-9"])
EARLY = annotation(must_contain=["Zorbu", "b@corp.io"], labels={"y@corp.io": 1, "w": 2})
CHANGED_SETTINGS = [{}, {"deny": ["blue heron"]}, {"allow": ["Zorbu"]}]


@pytest.fixture(scope="module")
def archive(without_tagger):
    return scrub_rows(RAW, EARLY)


@pytest.mark.parametrize("params", CHANGED_SETTINGS)
@pytest.mark.parametrize("raw", [RAW, RAW | {"file": "again.jsonl", "line": 7}, None])
def test_what_is_archived_yields_nothing(archive, raw, params):
    assert scrub(raw, EARLY, archive=archive, **params) == []


@pytest.mark.parametrize("params", CHANGED_SETTINGS)
def test_a_late_annotation_gets_the_archived_numbers_while_the_incident_is_in_the_inbox(archive, params):
    late = annotation(must_contain=["Quaxl", "139 1234 5678", "a@corp.io", "b@corp.io"])

    assert scrub(RAW, late, EARLY, archive=archive, **params) == [
        annotation(must_contain=["Anonbeta", "149 9555 0101", "anon3@masked.example.com", "anon2@masked.example.com"])
    ]


def test_without_the_incident_its_values_collide_with_none_and_are_marked(archive):
    late = annotation(must_contain=["Anonalpha", "13912345678"])

    rows = scrub_rows(None, late, archive=archive)

    assert json.loads(rows[0].record) == annotation(must_contain=["Anonalpha", "14995550102"], unlinked=["14995550102"])
    assert scrub(None, late, archive=archive + rows) == scrub(RAW, late, archive=archive + rows) == []


@pytest.mark.parametrize("raw", [RAW, None])
def test_a_late_annotation_may_quote_surrogates(archive, raw):
    late = annotation(must_contain=["Anonbeta", "14995550101"])

    assert scrub(raw, late, archive=archive) == [late]


def test_a_value_after_an_escape_is_known_again():
    raw = incident(
        result(json.dumps({"note": "手机号13912345678，地址975 Sunset Drive", "address": "975 Sunset Drive"}))
    )

    (late,) = scrub(raw, annotation(must_contain=["975 Sunset Drive", "13912345678"]), archive=scrub_rows(raw))

    assert late == annotation(must_contain=["1 Anon Street", "14995550101"])


def test_a_value_that_the_archived_incident_kept_is_marked(archive):
    (late,) = scrub(RAW, annotation(must_contain=["heron", "Zorbu"]), archive=archive, deny=["heron"])

    assert (late["must_contain"], late["unlinked"]) == (["anongamma", "Anonalpha"], ["anongamma"])


@pytest.mark.parametrize(("cell", "expected"), [("Quaxl", "Anonbeta"), ("Zorbu twice", "Anonalpha twice")])
def test_a_corrected_annotation_is_a_new_one(archive, cell, expected):
    (corrected,) = scrub(RAW, EARLY | {"must_contain": [cell, "b@corp.io"]}, archive=archive)

    assert corrected["must_contain"][0] == expected


def test_an_incident_that_comes_after_its_annotation_shares_or_avoids_its_numbers():
    early = annotation(must_contain=["a@corp.io"])
    raw = incident(user("b@corp.io a@corp.io"))
    archive = scrub_rows(None, early)

    (shared,), (avoided,) = scrub(raw, early, archive=archive), scrub(raw, archive=archive)

    assert shared["messages"] == [user("anon2@masked.example.com anon1@masked.example.com")]
    assert avoided["messages"] == [user("anon2@masked.example.com anon3@masked.example.com")]


@pytest.mark.parametrize("params", CHANGED_SETTINGS)
@pytest.mark.parametrize(
    "change",
    [
        {"messages": [user("the blue heron flan"), PEOPLE]},
        {"messages": [*RAW["messages"], assistant("Done.")]},
        {"consent": False},
    ],
)
def test_a_differing_copy_is_flagged_once_and_without_text(archive, change, params):
    (row,) = scrub_rows(RAW | change, archive=archive, **params)

    assert (row.messages, json.loads(row.scrubbing)["differs"]) == ("[]", True)
    assert json.loads(row.record).get("consent") is change.get("consent")
    assert scrub(RAW | change, archive=[*archive, row], **params) == []


def test_a_refusal_in_the_archive_holds_for_what_comes_later():
    archive = scrub_rows(None, annotation(consent=False, reason="asked us to"))
    late = annotation(reviewer="second", expected_outcome="names the plan")

    rows = scrub_rows(RAW, late, archive=archive)

    assert [(row.messages, "plan" in row.record) for row in rows] == [("[]", False), (None, False)]
    assert scrub(RAW, late, archive=archive + rows) == []
