import pytest
from tests.dedupe.mill import case

from casemill.stages import dedupe

ASK = "How long do I have to return order W2378156?"
ONLY_DEDUPE = {"stages": [dedupe]}


def says(text, test="contains"):
    return {"type": "text", test: text}


def call(name="refund", **arguments):
    return {"type": "tool_call", "name": name, "arguments": arguments}


def ideal(*answers, grader="Match"):
    return {"type": "legacy", "grader": grader, "ideal": list(answers), "fidelity": "exact"}


def wants(*criteria, **fields):
    return {"success_criteria": list(criteria), **fields}


def bans(*criteria):
    return {"forbidden": list(criteria)}


WRITES = {"type": "only_expected_writes", "tools": ["refund"]}


def test_duplicates_merge_and_keep_what_each_said_in_any_order(mill):
    cases = [
        case("b", ASK, risk="high", behaviours=["refunds"], slices=["topic:returns"]),
        case("a", ASK.upper(), risk="low", source="synthetic", slices=["device:ios"]),
        case("c", f" {ASK}"),
    ]

    placed = mill.build(cases).placements

    assert mill.duplicates == {"a": "b", "c": "b"}
    assert placed.select("origins", "behaviours", "risk").rows() == [
        (["case:b", "case:c", "case:a"], ["refunds"], "high")
    ]
    assert {"topic:returns", "device:ios", "risk:high"} <= set(placed["slices"][0])
    assert mill.build(cases[::-1]).placements.equals(placed)


def test_a_released_case_is_the_one_kept(mill):
    mill.build([case("z", ASK)]).release().build([case("a", ASK), case("z", ASK)])

    assert mill.duplicates == {"a": "z"}


def test_recordings_of_one_incident_on_two_days_merge(mill):
    def recorded(name, call_id, now):
        used = {"id": call_id, "type": "function", "function": {"name": "find", "arguments": "{}"}}
        messages = [
            {"role": "assistant", "tool_calls": [used]},
            {"role": "tool", "tool_call_id": call_id, "content": "{}"},
            {"role": "user", "content": ASK},
        ]
        return case(name, ASK, source="incident", messages=messages, seed_data={"now": now})

    mill.build([recorded("a", "c1", "2026-01-01"), recorded("b", "c2", "2026-02-02")], **ONLY_DEDUPE)

    assert mill.duplicates == {"b": "a"}


def test_a_difference_anywhere_in_the_task_or_expectation_keeps_both(mill):
    variants = [
        {},
        {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": ASK}]},
        {"follow_ups": ["?"]},
        {"available_tools": [{"name": "refund"}]},
        {"seed_data": {"now": "2026-01-01"}},
        {"fixtures": [{"tool": "refund", "returns": 1}]},
        {"faults": [{"tool": "refund", "kind": "error"}]},
        {"corpus_revision": "2"},
        {"expected": {"outcome": "Says 30 days."}},
        wants(ideal("Yes", grader="Includes")),
        wants(ideal("yes", grader="Includes")),
    ]

    mill.build([case(f"c{number:02}", ASK, **each) for number, each in enumerate(variants)], **ONLY_DEDUPE)

    assert (mill.duplicates, mill.held, len(mill.groups)) == ({}, {}, 1)


CONTRADICTIONS = [
    (wants(call(order="W1")), bans(call())),
    (wants(call()), wants({**call(), "max": 0})),
    (wants(call(order="W1"), WRITES), wants(call(order="W2"), WRITES)),
    (wants(call()), wants(WRITES)),
    (wants({**call(), "min": 2}), wants({**call(), "max": 1})),
    (wants(says("within 30 days")), bans(says("30 days"))),
    (wants(says("30 days")), wants(says("90 days"))),
    (wants(says("可以退款")), wants(says("不可以退款"))),
    (wants(says("Paris", "equals")), wants(says("London"))),
    (wants({"type": "number", "equals": 30}), wants({"type": "number", "equals": 90})),
    (wants({"type": "state", "path": "a", "equals": 1}), wants({"type": "state", "path": "a", "equals": 2})),
    (wants({"type": "handoff"}), bans({"type": "handoff"})),
    (wants(ideal("A")), wants(ideal("B"))),
    (wants(ideal("1")), wants(ideal("10"))),
    (wants(ideal("Yes")), wants(ideal("yes"))),
]
AGREEMENTS = [
    (wants(says("30 days")), wants(says("30 days"), says("receipt"))),
    (wants(says("30 days")), wants(says("keep the receipt"))),
    (wants(says("30 days")), wants(says("30 days"), says("14 days"))),
    (wants(says(["30 days", "a month"])), bans(says("30 days"))),
    (wants(says("130 days")), bans(says("30 days"))),
    (wants(says("1,000 points")), wants(says("1000 points"))),
    (wants(call(order="W1")), bans(call(order="W2"))),
    (wants(call(order="W1"), WRITES), wants(call(order="W1", amount=5), WRITES)),
    (wants(call()), bans({**call(), "max": 1})),
    (wants(ideal("A", "B")), wants(ideal("B"))),
    (wants(ideal("bonjour", grader="Translate")), wants(ideal("salut", grader="Translate"))),
    (wants(ideal("cba")), wants(ideal("CBA"), messages=[{"role": "user", "content": ASK.upper()}])),
    (
        wants(says("30 days"), fixtures=[{"tool": "policy", "returns": 30}]),
        wants(says("90 days"), fixtures=[{"tool": "policy", "returns": 90}]),
    ),
    tuple(
        wants(call(day=day), WRITES, source="incident", seed_data={"now": day}) for day in ("2026-01-01", "2026-02-02")
    ),
]


@pytest.mark.parametrize(("pairs", "code"), [(CONTRADICTIONS, "conflict"), (AGREEMENTS, None)])
def test_only_expectations_that_contradict_each_other_are_held(mill, pairs, code):
    cases = [
        case(f"{number}{side}", ASK, corpus_revision=number, **fields)
        for number, pair in enumerate(pairs)
        for side, fields in zip("ab", pair, strict=True)
    ]

    held = mill.build(cases, **ONLY_DEDUPE).held

    assert held == ({each["case_id"]: code for each in cases} if code else {})


def test_a_fixture_that_only_one_incident_recorded_does_not_hide_a_conflict(mill):
    recorded = case("a", ASK, **bans(call()), fixtures=[{"tool": "refund", "returns": "done"}])
    made_up = case("b", ASK, **wants(call()), fixtures=[{"tool": "refund", "returns": "ok", "synthetic": True}])

    assert mill.build([recorded, made_up], **ONLY_DEDUPE).held == {"a": "conflict", "b": "conflict"}


def test_a_released_case_stands_against_a_newcomer_even_after_that_is_allowed_and_released(mill):
    cases = [case("old", ASK, **wants(says("30 days"))), case("new", ASK, **wants(says("90 days")))]
    allow = [{"decision": "allow", "target": "new"}]

    assert mill.build(cases[:1]).release().build(cases).held == {"new": "conflict"}
    assert mill.build(cases, rulings=allow).release().build(cases, rulings=allow).held == {}


def test_one_ruling_settles_a_whole_eval_or_the_group_that_the_reason_names(mill):
    cases = [case(name, ASK, eval="quiz", **wants(ideal(name))) for name in "AB"]
    reason = mill.build(cases, **ONLY_DEDUPE).table("dedupe", "held")["reason"][0]

    for target, hold, held in [
        ("eval:quiz", None, 0),
        (reason[reason.index("group:") : -2], "conflict", 0),
        ("eval:quiz", "personal_data", 2),
    ]:
        rulings = [{"decision": "allow", "target": target, "hold": hold}]
        assert len(mill.build(cases, rulings=rulings, **ONLY_DEDUPE).held) == held
