import json

import jsonschema
import pytest
from tests.scrub.scrubbing import annotation, arguments_of, call, incident, records, result, scrub, scrub_rows, user

from casemill.dataset.tag.slices import METADATA_KEYS
from casemill.scrub.ids import file_spellings, id_spellings
from casemill_schemas.params.scrub import ScrubParams

pytestmark = pytest.mark.usefixtures("without_tagger")

EMAIL = "zorbu@corp.io"
KNOWN = result({"first_name": "Zorbu", "email": EMAIL})


def test_every_field_is_scrubbed_but_the_reviewer():
    tool = {"name": "look_up", "description": f"Ask {EMAIL}", "parameters": {"enum": [EMAIL]}}
    raw = incident(
        KNOWN | {"agent": "for Zorbu", "tool_call_id": EMAIL},
        tools=[tool],
        error=f"no {EMAIL}",
        consent="Zorbu agreed",
        feedback=[{"name": "csat", "comment": "Zorbu is upset"}],
        metadata={"tags": ["zorbu"]},
        aliases=[EMAIL],
        session_id="zorbu-7",
        ticket_ids=[EMAIL],
        file="zorbu.jsonl",
    )
    texts = dict.fromkeys(("expected_outcome", "root_cause", "reason", "fixed_by", "group", "consent"), "Zorbu")
    lists = {key: ["x:Zorbu"] for key in ("must_contain", "must_not_contain", "slices", "behaviours")}
    said = annotation(reviewer="Zorbu <z@corp.io>", labels={EMAIL: {"who": "Zorbu"}}, **texts, **lists)

    scrubbed, reviewed = scrub(raw, said)

    assert reviewed.pop("reviewer") == "Zorbu <z@corp.io>"
    assert "zorbu" not in json.dumps([scrubbed, reviewed]).lower()
    assert scrubbed.keys() == raw.keys()


def test_metadata_is_kept_by_allow_list():
    kept = {"device": "ios", "userGroup": "vip", "model": "claude-sonnet-4-5"}
    raw = incident(user("hi"), metadata=kept | {"geo": "48.1,11.5", "client": {"os": "mac", "serial": "C02"}})

    assert scrub(raw)[0]["metadata"] == kept
    assert scrub(raw, metadata=["client.os"])[0]["metadata"] == kept | {"client": {"os": "mac"}}


def test_the_metadata_that_slices_read_is_kept_by_default():
    assert [key for keys in METADATA_KEYS.values() for key in keys if not ScrubParams().keeps(key)] == []


def test_dropped_metadata_still_tells_who_it_is():
    raw = incident(user("this is zorbu"), metadata={"customer_name": "Zorbu"})

    assert scrub(raw) == [incident(user("this is anonalpha"))]


@pytest.mark.parametrize("surname", ["Name", "Price", "Nonfree", "Type"])
def test_a_name_that_is_also_a_word_renames_no_field_tool_or_option(surname):
    properties = {"price": {"type": "number"}, "nonfree_bags": {"enum": ["price", "name"]}}
    tools = [{"name": "get_price", "description": "The price, by name.", "parameters": {"properties": properties}}]
    used = call("get_price", price=3, nonfree_bags="name")

    (scrubbed,) = scrub(incident(used, result({"last_name": surname}), tools=tools))

    assert (scrubbed["tools"], scrubbed["messages"]) == (tools, [used, result({"last_name": "Anonalpha"})])


@pytest.mark.parametrize(
    "name",
    ["air-000-0", "inc-001", "35436", "4deb34a4521fcedf92083d0a93fe11d4", "13912345-6789-4c22-a4ea-139123456789"],
)
def test_a_harmless_id_stays(name):
    assert scrub(incident(user("hi"), incident_id=name))[0]["incident_id"] == name


@pytest.mark.parametrize("name", ["jo@corp.io", "ticket-13912345678", "mia_li_3668", "JohnSmith-refund", "zhang.wei88"])
def test_an_id_or_file_name_that_identifies_someone_becomes_a_hash(name):
    (scrubbed,) = scrub(incident(user("hi"), incident_id=name, file=f"may/{name}.json"))
    (alone,) = scrub(None, annotation(incident_id=name))

    assert scrubbed["incident_id"] == alone["incident_id"] == id_spellings(name)[1]
    assert scrubbed["file"] == file_spellings(f"may/{name}.json")[1]
    assert scrub(scrubbed) == [scrubbed]


@pytest.mark.parametrize(("on_incident", "on_annotation"), [(False, "Zorbu agreed"), (True, False)])
def test_without_consent_no_text_is_stored(on_incident, on_annotation):
    raw = incident(user("my secret plan"), consent=on_incident, error="boom", aliases=["t-1"], time="2026-12-01")

    assert scrub(raw, annotation(consent=on_annotation, expected_outcome="tells the plan", risk="high")) == [
        incident(consent=False, aliases=["t-1"], time="2026-12-01"),
        annotation(consent=bool(on_annotation)),
    ]


def test_annotations_are_numbered_by_content_and_not_by_their_order():
    first, second = (annotation(must_contain=[f"{name}@corp.io"]) for name in "ab")

    assert scrub(incident(KNOWN), first, second) == scrub(incident(KNOWN), second, first)


def test_an_annotation_changes_none_of_its_incidents_numbers():
    raw = incident(user("ask quaxel"), KNOWN)
    said = annotation(must_contain=["Anonalpha", "anon1@masked.example.com", "b@corp.io"], labels={"surname": "Quaxel"})

    scrubbed, reviewed = scrub(raw, said)

    assert scrubbed["messages"] == [user("ask anonbeta"), scrub(raw)[0]["messages"][1]]
    assert reviewed["must_contain"] == ["Anonalpha", "anon1@masked.example.com", "anon2@masked.example.com"]


def test_replacements_are_counted_by_type_and_field():
    rows = scrub_rows(incident(user("Zorbu, Zorbu"), KNOWN), annotation(reason=EMAIL))

    assert [json.loads(row.scrubbing)["replacements"] for row in rows] == [
        [["EMAIL", "tool_result", 1], ["PERSON", "tool_result", 1], ["PERSON", "user", 2]],
        [["EMAIL", "annotation", 1]],
    ]


def booked(properties, **arguments):
    tool = {"name": "book", "description": "", "parameters": {"type": "object", "properties": properties}}
    (scrubbed,) = records(scrub_rows(incident(call("book", **arguments), tools=[tool])))
    return arguments_of(scrubbed["messages"][0]), scrubbed["tools"][0]["parameters"]


def test_arguments_still_meet_their_schema():
    properties = {
        "first_name": {"pattern": "^[A-Z][a-z]+$"},
        "姓名": {"pattern": "^[一-龥]{2,4}$"},
        "phone": {"pattern": r"^1[3-9]\d{9}$"},
        "dob": {"format": "date"},
        "email": {"format": "email"},
        "passport": {"pattern": r"^[A-Z]{2}\d{7}$"},
    }
    raw = {"first_name": "Mia", "姓名": "王晓彤", "phone": "13912345678", "dob": "1990-04-05", "email": EMAIL}

    arguments, schema = booked(properties, **raw, passport="AB1234567")

    assert schema["properties"] == properties
    assert not set(arguments.values()) & {*raw.values(), "AB1234567"}
    jsonschema.validate(arguments, schema, format_checker=jsonschema.FormatChecker())


def test_an_enum_of_people_changes_with_the_argument():
    arguments, schema = booked({"last_name": {"enum": ["Quaxel", "Zorbu"]}}, last_name="Zorbu")

    assert (arguments, schema["properties"]) == (
        {"last_name": "Anonbeta"},
        {"last_name": {"enum": ["Anonalpha", "Anonbeta"]}},
    )


def test_only_a_limit_that_a_surrogate_breaks_is_lifted():
    properties = {"email": {"type": "string", "pattern": "@corp"}, "first_name": {"maxLength": 2}}

    _, schema = booked(properties, email=EMAIL, first_name="Zorbu")

    assert schema["properties"] == {"email": {"type": "string"}, "first_name": {"maxLength": 2}}
