"""Seeded properties of every reader."""

import copy
import json
import random
from typing import get_args

import orjson
import pytest
from benchmarks.exports import WRITERS
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.intake import test_dialects, test_trace_formats
from tests.intake.inboxes import as_bytes, assistant, calls, read, result, script, system, user
from tests.intake.test_tickets_and_labels import JIRA, answer

from casemill.intake.columns import Columns
from casemill.store.errors import CasemillError
from casemill_schemas.params.intake import ColumnField, IntakeParams
from casemill_schemas.review import Review

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=12)

# Few values, so that texts, calls and ids repeat as they do in real traces.
TEXTS = st.sampled_from(["yes", "Done.", "123", "你好\n“x”", '{"a": 1}', 'say "}],"', "[note] user: hi"])
CALLS = st.tuples(st.sampled_from(["find", "pay"]), st.sampled_from(["c1", "c2"]), st.integers(0, 1), TEXTS)
TURNS = st.lists(st.tuples(TEXTS, st.lists(CALLS, max_size=3), TEXTS), min_size=1, max_size=4)
TOOLS = [{"type": "function", "function": {"name": "find", "description": "", "parameters": {"type": "object"}}}]


def incident_of(number, turns):
    messages = [system("Help."), user(f"Request {number}")]
    for question, made, reply in turns:
        messages.append(user(question))
        for name, id, argument, outcome in made:
            messages += [calls(name, id, n=argument), result(outcome, id) | {"name": name}]
        messages.append(assistant(reply))
    return {"id": f"i{number}", "messages": messages, "tools": TOOLS}


@pytest.mark.parametrize("format", WRITERS)
@seeded
@given(st.lists(TURNS, min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_an_export_gives_back_its_conversations_in_any_order_and_overlap(format, conversations, draw):
    incidents = [incident_of(number, turns) for number, turns in enumerate(conversations)]
    records = [record for incident in incidents for record in WRITERS[format](incident)]
    mixed = records + draw.sample(records, len(records) // 2)
    draw.shuffle(mixed)

    found = read(records)

    assert sorted(map(script, found.incidents)) == sorted(map(script, incidents))
    assert sum(incident.get("records", 1) for incident in found.incidents) == len(records)
    assert read(mixed[::2], mixed[1::2]).without_places() == found.without_places()


CELLS = st.text(st.characters(exclude_categories=["Cc", "Cs", "Z"]) | st.sampled_from(',;"\n'), max_size=8).map(
    "a{}z".format
)


@seeded
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_survives_a_sheet(cells, encoding):
    rows = [
        {"incident_id": f"0{number}", "reviewer": who, "expected_outcome": what}
        for number, (who, what) in enumerate(cells)
    ]

    assert read(test_trace_formats.as_csv(rows).encode(encoding)).without_places() == [[], [], rows, []]


INCIDENT = incident_of(0, [("yes", [("find", "c1", 0, "123")], "Done.")])
SPECIMENS = {
    **{format: list(write(INCIDENT)) for format, write in WRITERS.items()},
    **{
        name: [{"request": request, "response": response}]
        for name, (request, response) in test_dialects.DIALECTS.items()
    },
    "facts": [
        INCIDENT
        | {
            "time": "2026-05-01",
            "consent": True,
            "metadata": {},
            "error": "x",
            "rating": 1,
            "session_id": "s",
            "ticket": "T",
        }
    ],
    "annotation": [
        {"incident_id": "i0", "reviewer": "A", "risk": "low", "expected_tools": [{"name": "a", "arguments": {}}]}
        | {"must_contain": ["a"], "slices": ["a:b"], "failed_turn": 1, "consent": True, "time": "2026-05-01", "x": 1}
    ],
    "scores": [
        test_trace_formats.STEP,
        test_trace_formats.SCORE | {"name": "risk", "stringValue": "low", "comment": "x"},
    ],
    "feedback": [test_trace_formats.CHILD, {"run_id": "r", "key": "k", "score": 0, "feedback_source": {"type": "api"}}],
    "logs": [{"resourceLogs": [{"scopeLogs": [{"logRecords": test_trace_formats.LOGS}]}]}],
    "Label Studio": [{"data": {"messages": INCIDENT["messages"]}, "annotations": [answer("a", "low")]}],
    "Argilla": [
        {"id": "x", "risk.responses": ["low"], "risk.responses.users": ["a"], "risk.responses.status": ["submitted"]}
    ],
    "Zendesk": [{"ticket": {"id": 1, "subject": "s", "requester_id": 2, "tags": ["a"], "comments": [{"body": "b"}]}}],
}
ODD_VALUES = [
    None,
    True,
    -1,
    2**70,
    1e308,
    "",
    " ",
    "secret",
    "{",
    '"x"',
    [],
    [None],
    [[1]],
    ["secret"],
    {},
    {"secret": {}},
]


def damaged(records, draw):
    """With one value somewhere dropped, or replaced by one of another type."""
    records = copy.deepcopy(records)
    places = [(record, key) for record in records for key in record]
    for holder, key in places:
        if isinstance(value := holder[key], dict | list):
            places += [(value, each) for each in (value if isinstance(value, dict) else range(len(value)))]
    holder, key = draw.choice(places)
    if draw.random() < 0.15:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(draw.choice(ODD_VALUES))
    return records


def assert_sound(*files):
    """Whatever is read keeps the contracts, and no message quotes the input."""
    try:
        found = read(*files)
    except CasemillError as error:
        assert "secret" not in str(error)
        return
    orjson.dumps(list(found))
    assert "secret" not in str(found.rejects)
    for annotation in found.annotations + found.waiting:
        Review.model_validate(
            {key: value for key, value in annotation.items() if key not in ("file", "line", "labels")}
        )
    for incident in found.incidents:
        assert all(isinstance(incident.get(key, ""), str) for key in ("incident_id", "time", "error", "session_id"))
        assert incident["messages"]
        for message in incident["messages"]:
            assert message["role"] in ("system", "user", "assistant", "tool")
            assert isinstance(message["content"], str | None)
            ids = [message["tool_call_id"], message["name"]] if message["role"] == "tool" else []
            ids += [each for call in message.get("tool_calls", ()) for each in (call["id"], *call["function"].values())]
            assert all(each and isinstance(each, str) for each in ids)


@pytest.mark.parametrize("name", SPECIMENS)
def test_a_value_of_another_type_never_breaks_a_reader(name):
    draw = random.Random(name)
    for _ in range(25):
        assert_sound(damaged(SPECIMENS[name], draw))


def with_damaged_bytes(data, draw):
    at = draw.randrange(len(data))
    return (
        data[:at]
        + draw.choice([b"", b"\0", b"\xff", b'"', b"\n", b"\\"])
        + data[at + draw.choice([0, 1, 9, len(data)]) :]
    )


@pytest.mark.parametrize(
    "data",
    [JIRA.encode(), as_bytes([INCIDENT] * 2), json.dumps([INCIDENT], indent=1).encode()],
    ids=["CSV", "lines", "JSON"],
)
def test_damaged_bytes_never_break_a_reader(data):
    draw = random.Random(0)
    for _ in range(60):
        assert_sound(with_damaged_bytes(data, draw))


def test_every_field_that_params_may_name_is_known_to_the_readers():
    columns = Columns(IntakeParams())

    assert [field for field in get_args(ColumnField) if columns.field(field) != field] == ["ignore"]
