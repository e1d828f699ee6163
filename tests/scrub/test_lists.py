import json

import pytest
from pydantic import ValidationError
from tests.scrub.scrubbing import annotation, contents, incident, result, user

from casemill.scrub.lists import apply_deny, hash_value, is_allowed
from casemill_schemas.params.scrub import ScrubParams
from casemill_schemas.records import Bundle

pytestmark = pytest.mark.usefixtures("without_tagger")


@pytest.mark.parametrize("entry", [str, hash_value])
def test_the_lists_take_text_or_hashes(entry):
    lists = {"allow": [entry("Help@Acme.com"), entry("Morgan Stanley")], "deny": [entry("blue heron")]}

    said = contents(user("Morgan Stanley: ask help@acme.com or jo@acme.com about Blue-Heron"), **lists)

    assert said == ["Morgan Stanley: ask help@acme.com or anon1@masked.example.com about Anonalpha-Anonbeta"]
    assert [is_allowed(each, ScrubParams(**lists)) for each in ("HELP@acme.com", "help")] == [True, False]


def test_denying_a_value_changes_no_other_number():
    said = contents(user("Quaxel and Zorbu"), result({"first_name": "Zorbu"}), deny=["Quaxel", "Zorbu"])

    assert said == ["Anonbeta and Anonalpha", '{"first_name": "Anonalpha"}']


def test_a_title_beside_a_surrogate_is_no_name():
    said = "Mr. Anonalpha, 小某甲, 某乙女士"

    assert contents(user(said), deny=said.split(", ")) == [said]


def test_a_mistyped_hash_is_refused():
    with pytest.raises(ValidationError, match="casemill hash"):
        ScrubParams(deny=[hash_value("Zorbu")[:-1]])


def test_a_missed_name_leaves_scrubbed_records_and_no_number_changes():
    params = ScrubParams(deny=[hash_value("Zorbu Quaxel"), hash_value("禤小满")])
    escaped = json.dumps({"note": "x\nZorbu Quaxel", "for": "请问禤小满"})
    stored = Bundle(
        incident(user("Anonalpha and 某甲乙 met zorbu"), result(escaped)),
        [annotation(must_contain=["Quaxel", "禤小满"])],
    )

    cleaned = apply_deny(stored, params)

    said, returned = (message["content"] for message in cleaned.incident["messages"])
    chinese = cleaned.annotations[0]["must_contain"][1]
    assert said == "Anonalpha and 某甲乙 met anonbeta"
    assert json.loads(returned) == {"note": "x\nAnonbeta Anongamma", "for": f"请问{chinese}"}
    assert cleaned.annotations[0]["must_contain"] == ["Anongamma", chinese]
    assert chinese.startswith("某丙")
    assert apply_deny(cleaned, params) is cleaned


def test_denying_looks_for_nothing_else():
    stored = Bundle(incident(result({"first_name": "Zorbu", "email": "jo@corp.io"})), [])

    assert apply_deny(stored, ScrubParams(deny=["Zorbu Quaxel"])) is stored
