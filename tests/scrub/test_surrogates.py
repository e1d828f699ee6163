import json
import re
from datetime import date
from ipaddress import ip_address

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.scrub.scrubbing import annotation, arguments_of, call, incident, result, scrub, user

from casemill.scrub.detect.hard import hard_identifiers
from casemill.scrub.detect.rules.numbers import passes_luhn
from casemill.scrub.forging import forge, forge_date, numbers_in
from casemill.scrub.surrogates import SURROGATE, is_surrogate, surrogates_in, without_numbering

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
SERIES = ("name", "chinese_name", "email", "address", "phone", "card", "iban", "id", "ip", "date", "secret", "user")
LAYOUTS = st.from_regex(r"[+(A-Z]{0,3}([0-9]{1,6}[ .)-]?){1,6}[A-Z]?", fullmatch=True) | st.text(
    min_size=1, max_size=20
)


@settings(seeded, max_examples=1000)
@given(st.sampled_from(SERIES), LAYOUTS, st.integers(1, 40) | st.integers(1, 200_000))
def test_any_surrogate_is_recognised_whole_and_tells_its_number(series, value, number):
    surrogate = forge(series, value, [number])

    (match,) = surrogates_in(f"<{surrogate}>")
    assert (match[0], numbers_in(match)) == (surrogate, [(series, number)])
    assert is_surrogate(surrogate)
    assert pl.Series([surrogate]).str.extract_all(SURROGATE).to_list() == [[surrogate]]


@seeded
@given(st.integers(1, 364))
def test_surrogates_are_valid_for_their_format(number):
    iban = forge("iban", "GB82 WEST 1234 5698 7654 32", [number]).replace(" ", "")
    resident = forge("id", "11010519491231002X", [number])

    assert passes_luhn(forge("card", "6222021234567890128", [number]))
    assert int("".join(str(int(each, 36)) for each in iban[4:] + iban[:4])) % 97 == 1
    assert sum("0123456789X".index(each) * 2 ** (17 - place) for place, each in enumerate(resident)) % 11 == 1
    assert [ip_address(forge("ip", each, [number])).version for each in ("8.8.8.8", "2a00::1")] == [4, 6]
    assert date.fromisoformat(forge_date("{year}-{month:02}-{day:02}", number)).year == 1900


@pytest.mark.parametrize(
    ("series", "value", "expected"),
    [
        ("phone", "+1 (415) 222-3333", "+1 (499) 555-0101"),
        ("phone", "+44 20 7946 0958", "+44 49 9555 0101"),
        ("phone", "139-1234-5678", "149-9555-0101"),
        ("card", "4111 1111 1111 1111", "4000 0000 9990 0013"),
        ("id", "536-22-1234", "999-90-0001"),
        ("id", "E12345678", "E99900001"),
        ("id", "AB123456C", "XX999001X"),
    ],
)
def test_a_surrogate_keeps_the_layout_and_never_trips_the_leak_check(series, value, expected):
    assert forge(series, value, [1]) == expected
    assert all(is_surrogate(expected[span.start : span.end]) for span in hard_identifiers(expected))


@pytest.mark.parametrize(
    "value", ["jo@example.com", "212-555-0100", "13800138000", "4111111111111111", "192.0.2.1", "张某", "John Doe"]
)
def test_well_known_fakes_are_not_surrogates(value):
    assert not re.search(SURROGATE, value)


def test_texts_about_different_people_are_equal_without_numbering():
    texts = pl.Series(
        ["Anonalpha 某甲乙 499-555-0101 #41", "Anonzeta 某丙丁 499-555-0107 #41", "Anonzeta 某丙丁 499-555-0107 #42"]
    )

    first, second, third = pl.select(without_numbering(pl.lit(texts))).to_series()

    assert first == second != third


PEOPLE = st.fixed_dictionaries(
    {
        "first_name": st.sampled_from(["Mia", "Will", "May", "Zorbu", "José", "Anonalpha", "晓彤"]),
        "last_name": st.sampled_from(["Li", "Brown", "O'Neil", "van Dijk", "Mia", "王"]),
        "phone": st.from_regex(r"139[0-9]{8}|\(415\) 2[0-9]{2}-[0-9]{4}", fullmatch=True),
        "dob": st.dates(date(1930, 1, 1), date(2020, 1, 1)).map(str),
        "email": st.from_regex(r"[a-z]{3,8}@(example\.com|corp\.io)", fullmatch=True),
        "seats": st.integers(0, 10**6),
    }
)
GLUE = st.lists(st.sampled_from([" ", ", ", "\n", " and ", "，我是", '"', "\\", "{", '["', " Dear ", ": "]), min_size=6)


@seeded
@given(PEOPLE, PEOPLE, GLUE, st.booleans())
def test_scrubbing_keeps_equality_and_types_and_is_idempotent(recorded, other, glue, is_expected):
    expected = recorded if is_expected else other
    prose = "".join(f"{value}{between}" for value, between in zip(recorded.values(), glue, strict=False))
    raw = incident(user(prose), call("book", **recorded), result(json.dumps({"body": json.dumps(other)})))

    once = scrub(raw, annotation(expected_tools=[{"name": "book", "arguments": expected}]))

    arguments, wanted = arguments_of(once[0]["messages"][1]), once[1]["expected_tools"][0]["arguments"]
    for key, value in recorded.items():
        assert (arguments[key] == wanted[key]) == (value == expected[key])
        assert type(arguments[key]) is type(value)
    for key in ("phone", "dob", "email"):
        assert is_surrogate(arguments[key])
        assert is_surrogate(recorded[key]) or recorded[key] not in json.dumps(once)
    assert json.loads(json.loads(once[0]["messages"][2]["content"])["body"]).keys() == other.keys()
    assert scrub(*once) == once
