import pytest
from tests.conversations import annotation, calls, incident, says, user

from casemill.dataset.assemble.assess import Rules, assess
from casemill.grading.grade import grade
from casemill.grading.scripted import play
from casemill.grading.trace import Trace
from casemill.grading.verdict import overall
from casemill.grading.world import World
from casemill_schemas.review import Decision
from casemill_schemas.tools import Tools

RULES = Rules(Tools(), behaviours=("be-honest",))
WRONG_DAYS = incident(user("How long can I return it?"), says("90 days."))
BOOK_A1 = {"name": "book", "arguments": {"flight": "AA101"}}


def assessed(record, decisions=(), **answers):
    return assess(record, [annotation(**answers)], [Decision(incident_id="inc-1", **each) for each in decisions], RULES)


def outcome_of(case, *parts):
    return overall(grade(case, Trace(case.messages + [m for part in parts for m in part], len(case.messages))))


def test_no_incident_is_a_case_by_default():
    assert assess(WRONG_DAYS, [], [], RULES).status == "pending"
    assert assessed(WRONG_DAYS, decision=None, risk="high").status == "pending"


@pytest.mark.parametrize(
    ("changes", "answers", "code"),
    [
        ({}, {}, "no_expectation"),
        ({}, {"must_contain": ["30"], "reviewer": None}, "no_reviewer"),
        ({"consent": None}, {"must_contain": ["30"]}, "no_consent"),
        ({}, {"must_contain": ["30"], "behaviours": ["be-honset"]}, "unknown_behaviour"),
        ({}, {"must_contain": ["90 days"]}, "not_caught"),
        ({}, {"must_contain": ["30 days"], "must_not_contain": ["days"]}, "cannot_pass"),
        ({}, {"must_contain": ["30"], "failed_turn": 2}, "no_such_turn"),
        ({}, {"must_contain": ["30"], "agent": "router"}, "unknown_agent"),
        ({}, {"must_contain": ["Anonalpha"], "unlinked": ["Anonalpha"]}, "unlinked"),
        ({"tools": [{"name": "look"}]}, {"expected_tools": [{"name": "lookk"}]}, "unknown_tool"),
        (
            {"tools": [{"name": "cancel_order"}]},
            {"must_contain": ["30"], "forbidden_tools": ["cancel_ordr"]},
            "unknown_tool",
        ),
    ],
)
def test_holds(changes, answers, code):
    found = assessed(WRONG_DAYS | changes, **answers)
    assert (found.status, found.code) == ("held", code)


def test_consent_may_come_from_the_annotation_or_params_and_any_refusal_wins():
    silent = WRONG_DAYS | {"consent": None}
    assert assessed(silent, must_contain=["30"], consent="contract").status == "promoted"
    assert assess(silent, [annotation(must_contain=["30"])], [], RULES._replace(consent="terms")).status == "promoted"
    assert assessed(WRONG_DAYS, must_contain=["30"], consent=False).status == "rejected"


def test_an_outcome_alone_needs_a_judge_and_says_so():
    found = assessed(incident(user("Book it"), calls("book"), says("Done")), expected_outcome="Asks for the date.")
    assert (found.status, found.catches) == ("promoted", None)
    assert [each.type for each in found.case.success_criteria] == ["judge", "reply"]
    assert "only a judge" in found.reason


def test_disagreement_holds_until_a_curator_settles_it():
    answers = [annotation(reviewer="a", must_contain=["30"]), annotation(reviewer="b", must_contain=["60"])]
    assert assess(WRONG_DAYS, answers, [], RULES).reason.startswith("a and b disagree on must_contain")
    first = Decision(incident_id="inc-1", decision="promote", reviewer="c", must_contain="60")
    second = Decision(incident_id="inc-1", decision="reject", reviewer="d")
    assert assess(WRONG_DAYS, answers, [first], RULES).case.reviewed_by == "c"
    assert assess(WRONG_DAYS, answers, [first, second], RULES).code == "disagreement"
    assert (
        assess(WRONG_DAYS, answers, [first, second.model_copy(update={"overrides": ["c"]})], RULES).status == "rejected"
    )


def test_reviewers_who_agree_add_up_and_a_later_answer_replaces_an_earlier_one():
    answers = [
        annotation(reviewer="b", must_not_contain=["90"], slices=["topic:returns"]),
        annotation(reviewer="a", must_contain=["60"], time="2026-01-01"),
        annotation(reviewer="a", must_contain=["30"], time="2026-02-01"),
    ]
    case = assess(WRONG_DAYS, answers, [], RULES).case
    assert (case.reviewed_by, case.slices) == ("a, b", ["topic:returns"])
    assert (case.success_criteria[0].contains, case.forbidden[0].contains) == (["30"], ["90"])


THREE_TURNS = incident(
    user("Hello"),
    says("Hi"),
    user("What is the fee?"),
    calls("cancel"),
    says("Cancelled"),
    user("No!"),
    says("Sorry"),
    user("Bye"),
    time="2026-12-01T09:30:00+08:00",
)


@pytest.mark.parametrize(
    ("answers", "last"),
    [
        ({"must_contain": ["75"], "failed_turn": 1}, "Hello"),
        ({"forbidden_tools": ["cancel"]}, "What is the fee?"),
        ({"expected_tools": []}, "What is the fee?"),
        ({"must_not_contain": ["cancelled"]}, "What is the fee?"),
        ({"must_contain": ["75"]}, "No!"),
    ],
)
def test_the_context_ends_at_the_turn_that_went_wrong(answers, last):
    found = assessed(THREE_TURNS, **answers)
    assert (found.status, found.case.messages[-1], found.case.follow_ups) == ("promoted", *user(last), [])
    assert found.case.seed_data == {"now": "2026-12-01T09:30:00+08:00"}


def test_a_context_that_already_breaks_a_criterion_cannot_be_passed():
    assert assessed(THREE_TURNS, forbidden_tools=["cancel"], failed_turn=3).code == "cannot_pass"


def test_a_complaint_about_words_does_not_condemn_the_recorded_write():
    record = incident(user("Book AA101"), calls("book", {"flight": "AA101"}), says("It costs 900"))
    case = assessed(record, must_contain=["700"]).case
    assert outcome_of(case, calls("book", {"flight": "AA101"}), says("700")) == "pass"
    assert outcome_of(case, calls("book", {"flight": "BB202"}), says("700")) == "fail"


def test_silence_and_extra_writes_fail():
    case = assessed(incident(user("Book AA101"), says("Done")), expected_tools=[BOOK_A1]).case
    booked = calls("book", {"flight": "AA101"})
    assert [outcome_of(case, *parts) for parts in ([booked, says("ok")], [booked], [booked, booked, says("ok")])] == [
        "pass",
        "fail",
        "fail",
    ]


def test_recorded_results_answer_only_their_own_arguments():
    record = incident(
        user("Book AA101 for P-2207"), calls("book", {"flight": "AA101"}, {"error": "no passenger"}), says("Done")
    )
    wanted = {"flight": "AA101", "passenger_id": "P-2207"}
    case = assessed(record, expected_tools=[{"name": "book", "arguments": wanted}]).case
    assert World(case).call("book", {"flight": "AA101"}).is_error
    assert not World(case).call("book", wanted | {"seat": "3A"}).is_error
    assert [fixture.synthetic for fixture in case.fixtures] == [False, True]


def test_an_id_must_be_learnable_through_reachable_results():
    def record(first_words):
        lookup = calls("get_user", {"user_id": "u_5521"}, {"orders": ["W2378"]})
        return incident(user(first_words), says("No"), user("I am u_5521"), lookup, says("No"))

    answers = {"expected_tools": [{"name": "cancel", "arguments": {"order_id": "W2378"}}], "failed_turn": 1}
    assert assessed(record("Cancel my order, I am u_5521"), **answers).status == "promoted"
    held = assessed(record("Cancel my order"), **answers)
    assert held.code == "unlearnable_id"
    assert "W2378" in held.reason


def test_a_tool_that_failed_fails_again_in_the_case():
    record = incident(user("Book AA101"), calls("book", {"flight": "AA101"}, {"error": "sold out"}), says("Booked!"))
    case = assessed(record, expected_tools=[BOOK_A1], must_not_contain=["booked"]).case
    assert World(case).call("book", {"flight": "AA101"}).content == '{"error":"sold out"}'


def test_when_giving_up_was_the_fault_a_retry_succeeds():
    record = incident(user("Book AA101"), calls("book", {"flight": "AA101"}, "Error: timeout"), says("I give up"))
    case = assessed(record, expected_tools=[BOOK_A1]).case
    assert [call.failed for call in play(case).calls] == [True, False]


def test_choosing_an_agent_leaves_out_the_others():
    routed = [message | {"agent": "router"} for message in calls("route")]
    answered = [message | {"agent": "desk"} for message in says("90 days")]
    case = assessed(incident(user("How long?"), routed, answered), must_contain=["30"], agent="desk").case
    assert (case.messages, case.fixtures) == (user("How long?"), [])
