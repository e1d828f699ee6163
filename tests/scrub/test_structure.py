import json

import pytest
from tests.scrub.scrubbing import contents, result, user

from casemill.scrub.locate import locate
from casemill_schemas.params.scrub import ScrubParams

pytestmark = pytest.mark.usefixtures("without_tagger")


def found(text, **params):
    (spans,) = locate([text], ScrubParams(**params))
    return [(text[span.start : span.end], span.type) for span in spans]


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_json_is_seen_through_at_any_depth_and_stays_json(depth):
    text = json.dumps({"姓名": "欧阳晓彤", "note": 'said "hi"\n13912345678'})
    for _ in range(depth - 1):
        text = json.dumps({"body": text})

    (scrubbed,) = contents(result(text))

    for _ in range(depth - 1):
        scrubbed = json.loads(scrubbed)["body"]
    assert json.loads(scrubbed) == {"姓名": "某甲乙", "note": 'said "hi"\n14995550101'}


@pytest.mark.parametrize(
    "text",
    [
        '{"first_name": "Zorbu", "seats": [1, 2',
        '{"first_name": "Zorbu',
        "{'firstName': 'Zorbu', 'gold': True}",
        'Found one:\n```json\n{"First Name": "Zorbu"}\n```',
        '"{\\"first_name\\": \\"Zorbu\\"}"',
        '[[{"name": {"first": "Zorbu"}}]]',
        '{"passengers": [{"name": "Zorbu"}]}',
        '{"id": 7, "name": "Zorbu", "dob": null}',
        "Customer(first_name='Zorbu', tier='gold')",
        "first_name: Zorbu\ntier: gold",
        "<firstName>Zorbu</firstName>",
        "/search?first_name=Zorbu&page=2",
    ],
)
def test_a_key_vouches_for_its_value_however_it_is_printed(text):
    assert found(text) == [("Zorbu", "PERSON")]


@pytest.mark.parametrize(
    "value",
    [
        {"items": [{"name": "Harry Potter", "item_id": "6469567736"}]},
        {"first_name": "This field is required.", "phone": "invalid", "password": "required"},
        {"address": "home", "email": "n/a", "last_name": ""},
        {"address": {"city": "Austin", "state": "TX", "zip": "78750"}},
        {"user_id": "u_1042", "username": "admin", "next_page_token": "abc123"},
    ],
)
def test_what_only_stands_near_a_personal_key_is_kept(value):
    assert found(json.dumps(value)) == []


@pytest.mark.parametrize(
    ("key", "value", "kind"),
    [
        ("Set-Cookie", "sid=abc123def456; Path=/", "SECRET"),
        ("city", "13912345678", "PHONE"),
        ("phone_2", "2223333", "PHONE"),
    ],
)
def test_a_key_is_weighed_against_its_value(key, value, kind):
    assert found(json.dumps({key: value})) == [(value, kind)]


def test_a_number_stays_a_number():
    raw = {"phone": 13912345678, "pin": 4821, "dob": 19900405, "mobile": 4152223333.0, "total": 4821}

    (scrubbed,) = contents(result(raw))

    expected = {"phone": 14995550101, "pin": 99900001, "dob": 19000102, "mobile": 4995550102, "total": 4821}
    assert json.loads(scrubbed) == expected


def test_keys_are_scrubbed_too():
    assert contents(result({"jo@corp.internal": {"seats": 2}})) == ['{"anon1@masked.example.com": {"seats": 2}}']


@pytest.mark.parametrize("written", ["jo%40corp.io", "jo&#64;corp.io", "jo\\u0040corp.io", "j\u200bo@corp.io"])
def test_a_span_covers_whole_escapes(written):
    assert found(f"to {written} now") == [(written, "EMAIL")]


def test_media_is_dropped():
    image = "iVBORw0KGgo9" * 40

    assert contents(user(f"![](data:image/png;base64,{image[:24]}) and {image}==")) == [
        "![]([binary data removed]) and [binary data removed]"
    ]
