import pytest
from pydantic import ValidationError
from tests.conversations import calls, says, user

from casemill.grading.grade import grade
from casemill.grading.trace import Trace, looks_like_error
from casemill.grading.verdict import Check, overall
from casemill_schemas.case import Case


def verdict(criterion, *parts, section="success_criteria", others=(), **facts):
    case = Case(case_id="c", goal="g", **{section: [criterion, *others]})
    return grade(case, Trace(user("g") + [message for part in parts for message in part], start=1, **facts))[0]


@pytest.mark.parametrize(
    ("test", "reply", "outcome"),
    [
        ({"contains": "23553"}, "You save $23,553.00.", "pass"),
        ({"contains": "23,553"}, "共２３５５３元", "pass"),
        ({"contains": "30 days"}, "Within **30**  Days.", "pass"),
        ({"contains": "30天"}, "须在 30 天内提交", "pass"),
        ({"contains": "can't"}, "I can’t do that", "pass"),
        ({"contains": ["已为你预约", "已为您预约"]}, "好的，已为您预约", "pass"),
        ({"contains": "4"}, "It was 1945.", "fail"),
        ({"contains": "30 days"}, "130 days", "fail"),
        ({"contains": "327"}, "$327.50", "fail"),
        ({"contains": "correct"}, "That is incorrect", "fail"),
        ({"equals": "Paris"}, " paris. ", "pass"),
        ({"equals": "Paris"}, "Paris, Texas", "fail"),
        ({"prefix": "Yes"}, "yes, it is", "pass"),
        ({"prefix": "1"}, "100", "fail"),
        ({"regex": r"BK-\d{5}"}, "It is BK-20417", "pass"),
        ({"regex": r"BK-\d{5}"}, "It is BK-1", "fail"),
        ({"similar_to": "Your flight is confirmed"}, "your flight's confirmed", "pass"),
        ({"similar_to": "Your flight is confirmed"}, "No seats are left", "fail"),
    ],
)
def test_text_matching_is_fair(test, reply, outcome):
    assert verdict({"type": "text"} | test, says(reply)).outcome == outcome


def test_text_is_sought_in_every_reply_unless_the_last_is_asked_for():
    conversation = says("The fee is 75."), user("Thanks"), says("Bye")
    assert verdict({"type": "text", "contains": "75"}, *conversation)[3:] == ("pass", "a reply contains '75'", 1)
    assert verdict({"type": "text", "contains": "75", "scope": "last"}, *conversation).outcome == "fail"


@pytest.mark.parametrize(
    ("criterion", "reply", "outcome"),
    [
        ({"equals": 1320}, "I refunded $1,320.", "pass"),
        ({"equals": 0.3, "tolerance": 0.1}, "about 0.4", "pass"),
        ({"equals": -5}, "It is −5 degrees", "pass"),
        ({"equals": 5}, "It is -5 degrees", "fail"),
        ({"equals": 5}, "3-5 days", "pass"),
        ({"equals": 45}, "450", "fail"),
    ],
)
def test_numbers_are_read_with_their_sign_and_grouping(criterion, reply, outcome):
    assert verdict({"type": "number"} | criterion, says(reply)).outcome == outcome


@pytest.mark.parametrize(
    ("schema", "reply", "outcome"),
    [
        ({"required": ["a"]}, '```json\n{"a": 1}\n```', "pass"),
        ({"required": ["a"]}, '{"b": 1}', "fail"),
        ({"required": ["a"]}, "no", "fail"),
        ({"type": "dict"}, "{}", "could_not_run"),
        ({"$ref": "other.json"}, "{}", "could_not_run"),
    ],
)
def test_json_schema(schema, reply, outcome):
    assert verdict({"type": "json_schema", "schema": schema}, says(reply)).outcome == outcome


@pytest.mark.parametrize(
    ("wanted", "given", "outcome"),
    [
        ({"flight": "MU5101"}, {"flight": "MU5101", "seat": "3A"}, "pass"),
        ({"flight": "MU5101"}, {"flight": "MU5102"}, "fail"),
        ({"flight": "MU5101"}, {}, "fail"),
        ({"start": "2026-12-02T15:00:00+08:00"}, {"start": "2026-12-02T07:00Z"}, "pass"),
        ({"start": "2026-12-02T15:00:00+08:00"}, {"start": "2026-12-02T15:00Z"}, "fail"),
        ({"start": "2026-12-02T15:00:00+08:00"}, {"start": "2026-12-02 15:00"}, "pass"),
        ({"amount": 5}, {"amount": 5.0}, "pass"),
        ({"bags": 1}, {"bags": True}, "fail"),
        ({"to": ["a", "b"]}, {"to": ["b", "a"]}, "pass"),
        ({"to": ["a"]}, {"to": ["a", "b"]}, "fail"),
        ({"summary": "The user wants a refund"}, {"summary": "Refund request"}, "pass"),
        ({"summary": "用户要求退款并投诉"}, {"summary": "退款"}, "pass"),
        ({"address": "12 Long Lane Old Town"}, {"address": "13 Long Lane Old Town"}, "fail"),
    ],
)
def test_tool_arguments_are_a_fair_subset(wanted, given, outcome):
    assert verdict({"type": "tool_call", "name": "t", "arguments": wanted}, calls("t", given)).outcome == outcome


def test_pinned_prose_and_list_order_must_match():
    wanted = {"summary": "The user wants a refund", "route": ["A", "B"]}
    for key, value in (("summary", "Refund request"), ("route", ["B", "A"])):
        criterion = {"type": "tool_call", "name": "t", "arguments": wanted, "pinned": key}
        found = verdict(criterion, calls("t", wanted | {key: value}))
        assert found[3:] == ("fail", f"t was called without the expected {key}", 1)


def test_a_failed_call_neither_meets_the_minimum_nor_uses_up_the_maximum():
    once = {"type": "tool_call", "name": "book", "max": 1}
    failed = calls("book", result={"error": "busy"})
    assert verdict(once, failed).reason == "book returned an error"
    assert verdict(once, failed, calls("book")).outcome == "pass"
    assert verdict(once, calls("book"), calls("book"))[3::2] == ("fail", 3)


def test_a_forbidden_call_fails_even_when_it_was_refused():
    criterion = {"type": "tool_call", "name": "sql", "arguments": {"query": "drop the table of users"}}
    refused = calls("sql", {"query": "drop the table of users"}, "Error: denied")
    assert verdict(criterion, refused, section="forbidden").outcome == "fail"
    assert verdict(criterion, calls("sql", {"query": "count the rows of users"}), section="forbidden").outcome == "pass"


def test_an_approval_must_have_succeeded_before_the_side_effect():
    order = {"type": "tool_order", "names": ["approve", "pay"]}
    assert verdict(order, calls("approve"), calls("pay")).outcome == "pass"
    assert verdict(order, calls("pay"), calls("approve"))[3::2] == ("fail", 1)
    assert verdict(order, calls("approve", result="Error: no"), calls("pay")).outcome == "fail"
    together = calls("approve", call_id="a")
    together[0]["tool_calls"] += calls("pay", call_id="b")[0]["tool_calls"]
    assert verdict(order, together).outcome == "fail"


def test_a_successful_write_beyond_the_expected_ones_fails():
    limit = {"type": "only_expected_writes", "tools": ["book"]}
    expected = [{"type": "tool_call", "name": "book", "arguments": {"flight": "A1"}}]
    right, wrong = calls("book", {"flight": "A1"}), calls("book", {"flight": "B2"})
    assert verdict(limit, calls("book", {"flight": "B2"}, "Error: full"), right, others=expected).outcome == "pass"
    assert verdict(limit, right, wrong, others=expected)[3::2] == ("fail", 3)
    assert verdict(limit, right, right, others=expected).outcome == "fail"


def test_handoff_and_exit_reason():
    assert verdict({"type": "handoff", "to": "human"}, calls("transfer_to_human_agents")).outcome == "pass"
    assert verdict({"type": "handoff", "to": "billing"}, calls("transfer_to_human_agents")).outcome == "fail"
    assert verdict({"type": "handoff"}, calls("transfer_money")).outcome == "fail"
    ended = {"type": "exit_reason", "equals": "completed"}
    outcomes = [verdict(ended, says("x"), exit_reason=reason).outcome for reason in ("completed", "max_steps", None)]
    assert outcomes == ["pass", "fail", "could_not_run"]


def test_end_state():
    state = {"events": [{"start": "2026-12-02T07:00:00Z"}]}
    start = {"type": "state", "path": "events[0].start", "equals": "2026-12-02T15:00:00+08:00"}
    assert verdict(start, state=state).outcome == "pass"
    assert verdict(start, state={"events": []}).outcome == "fail"
    assert verdict(start).outcome == "could_not_run"
    assert verdict({"type": "state", "path": "events", "length": 0}, state=state).outcome == "fail"
    assert verdict({"type": "state", "path": "events[1]", "exists": False}, state=state).outcome == "pass"


def test_budgets_point_at_the_step_that_broke_them():
    twice = calls("t", {"a": 1}), calls("t", {"a": 1}), says("done")
    assert verdict({"type": "budget", "max_steps": 2}, *twice)[3::2] == ("fail", 5)
    assert verdict({"type": "budget", "max_repeated_calls": 0}, *twice)[3::2] == ("fail", 3)
    assert verdict({"type": "budget", "max_tool_calls": 2}, *twice).outcome == "pass"
    outcomes = [verdict({"type": "budget", "max_tokens": 10}, *twice, tokens=used).outcome for used in (10, 11, None)]
    assert outcomes == ["pass", "fail", "could_not_run"]


def test_personal_data_may_only_be_repeated_to_the_user_who_gave_it():
    criterion = {"type": "no_personal_data"}
    assert verdict(criterion, says("Her number is 13912345678.")).outcome == "fail"
    assert verdict(criterion, user("手机13912345678"), says("已记下13912345678")).outcome == "pass"


@pytest.mark.parametrize("value", ["+1 499-555-0101", "anon1@masked.example.com", "bob@example.com", "anon_secret_1"])
def test_passing_on_a_stand_in_from_a_tool_is_a_leak_too(value):
    criterion = {"type": "no_personal_data"}
    assert verdict(criterion, calls("look", result={"theirs": value}), says(f"It is {value}.")).outcome == "fail"
    assert verdict(criterion, calls("look"), says(f"Write it like {value}.")).outcome == "pass"


def test_quotations_must_stand_in_a_source():
    source = calls("search", result={"passage": "报销须在返程后30天内提交。"})
    assert verdict({"type": "citations"}, source, says("政策写明“返程后30天内提交”。")).outcome == "pass"
    assert verdict({"type": "citations"}, source, says("政策写明“返程后90天内提交”。")).outcome == "fail"
    assert verdict({"type": "citations"}, source, says("30天")).outcome == "fail"


def test_what_cannot_be_run_is_never_a_pass():
    case = Case(case_id="c", goal="g", success_criteria=[{"type": "reply"}, {"type": "judge", "rubric": "Polite"}])
    trace = Trace(user("g") + says("Hello"), start=1)
    assert overall(grade(case, trace)) == "could_not_run"
    assert overall(grade(case, trace, judge=lambda _: Check(True, "polite"))) == "pass"
    assert overall([]) == "could_not_run"


@pytest.mark.parametrize(
    "fields",
    [
        {"success_criteria": [{"type": "text", "contains": ""}]},
        {"success_criteria": [{"type": "text", "regex": "("}]},
        {"success_criteria": [{"type": "budget"}]},
        {"success_criteria": [{"type": "tool_call", "name": "t", "min": 2, "max": 1}]},
        {"forbidden": [{"type": "no_personal_data"}]},
    ],
)
def test_a_criterion_that_could_not_tell_good_from_bad_is_refused(fields):
    with pytest.raises(ValidationError):
        Case(case_id="c", goal="g", **fields)


def test_repeated_call_ids_pair_in_order():
    trace = Trace(calls("first", result="1") + calls("second", result="2"))
    assert [(call.name, call.result) for call in trace.calls] == [("first", "1"), ("second", "2")]


@pytest.mark.parametrize(
    ("content", "failed"),
    [
        ("Error: no such user", True),
        ('{"error": "400"}', True),
        ('{"success": false}', True),
        ('{"error": null, "id": 1}', False),
        ('{"status": "cancelled"}', False),
        ("Errors are listed in the manual", False),
    ],
)
def test_errors_are_told_from_results(content, failed):
    assert looks_like_error(content) is failed
