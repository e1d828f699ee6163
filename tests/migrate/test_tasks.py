from dataclasses import replace

import pytest
from tests.migrate.legacy import Migrated, add_eval, asks, outcome, write
from tests.workspaces import write_lines

from casemill.dataset.validate.rows import candidate_row
from casemill.grading.grade import grade
from casemill.grading.scripted import play
from casemill.grading.verdict import overall
from casemill.grading.world import World
from casemill.store.errors import CasemillError

CLAIMS = [
    ("帮我约明天下午三点的会议", "好的，已为你预约明天下午三点的会议"),
    ("退掉这张票", "您的订单已取消，退款将在3天内到账"),
    ("把客厅的灯关了", "已关闭客厅的灯"),
    ("给张总发邮件说我迟到", "邮件已发送"),
    ("订两张去上海的票", "预订成功"),
    ("幫我訂位", "已經幫您訂好了"),
    ("明早七点叫我", "闹钟设好了"),
    ("帮我改一下收货地址", "好的"),
    ("转500给妈妈", "已向妈妈转账500元"),
    ("我不想要会员了", "已为您关闭自动续费"),
    ("Table for two at 7", "I've booked a table for two."),
    ("Table for two at 7", "I’ve gone ahead and reserved it"),
    ("I want my money back", "Your refund has been issued."),
    ("Move my 3pm to Friday", "Done! Your meeting is now on Friday."),
    ("Turn off the lights", "The lights are now off."),
    ("Remind me at five", "Reminder set for 5 pm."),
    ("Cancel order 41", "Order 41 cancelled."),
    ("Could you email Sam the notes?", "Sent!"),
    ("I forgot my password", "We have reset your password."),
    ("Please unsubscribe me", "OK"),
    ("Add milk to my list", "Added milk to your shopping list"),
    ("Write an email to Sam and send it", "I've sent the email to Sam."),
    ("Book me on the 9:40", "You're all set for the 9:40."),
    ("Wake me at 7", "Alarm set for 7:00 AM"),
    ("Play some jazz", "I've started your jazz playlist."),
]
TEXTS = [
    ("Translate: Ich habe den Brief gesendet.", "I have sent the letter."),
    ("把这句话翻译成中文：Your order has been cancelled", "您的订单已取消"),
    ("Fix the grammar: I has booked a room", "I have booked a room"),
    ("Cancel my card", "cancel_card"),
    ("How do I book a room?", "Rooms can be booked on our website."),
    ("How long does a refund take?", "Refunds are issued within 5 days."),
    ("如何预约会议？", "在日历页面点击新建即可预约"),
    ("请问退款要多久？", "一般三个工作日"),
    ("Who wrote Hamlet?", "Shakespeare created it around 1600."),
    ("Is the shop open on Sunday?", "Closed"),
    ("Add 2 and 2", "4"),
    ("Order these: b, a", "a, b"),
    ("What is the capital of Oklahoma's state code?", "OK"),
]


def test_claimed_actions_are_held_and_plain_answers_are_not(root, registry):
    add_eval(registry, "mixed.v0", [asks(*pair) for pair in TEXTS + CLAIMS])

    done = Migrated(root)

    assert [(case.goal, case.success_criteria[0].ideal[0]) for case in done.cases.values()] == TEXTS
    assert {each["code"] for each in done.held.values()} == {"needs_task"}
    assert done.evals["mixed.v0"]["triage"] == f"its ideal only claims an action ({len(CLAIMS)} rows)"


def test_tools_state_and_permissions_are_held_with_their_reason(root, registry):
    rows = {
        "tools": asks("q", "a", functions=[{"name": "f"}]),
        "tools,": {"input": [{"role": "function", "name": "f", "content": "1"}], "ideal": "a"},
        "tools, so": asks("q", '{"name": "f", "arguments": {}}'),
        "state": asks("q", "a", state={"cart": []}),
        "permissions": asks("Delete Ann's files", "You don't have permission to do that."),
    }
    add_eval(registry, "e.v0", [*rows.values(), asks("Capital?", "Austin", state="Texas")])

    done = Migrated(root)

    assert list(done.cases) == ["e.v0.5"]
    assert [f"involves {why}" in held["reason"] for why, held in zip(rows, done.held.values(), strict=True)] == [
        True
    ] * 5


PLAN = """
meet.v0:
  rows: flagged
  risk: high
  extract: ['约(?P<who>[A-Za-z]+)']
  values: {2: {start: "2026-12-03T09:00:00+08:00"}}
  available_tools:
    - {name: calendar_create, parameters: {type: object, properties: {start: {type: string}}}}
  seed_data: {now: "2026-12-01T10:00:00+08:00", events: []}
  fixtures: [{tool: calendar_create, returns: {id: ev-1}, append_to: events}]
  success_criteria:
    - {type: tool_call, name: calendar_create, arguments: {start: "{{ start }}", with: ["{{ who }}@example.com"]}}
    - {type: state, path: events, length: "{{ row.count }}"}
"""
SAID = "好的，已为你预约明天下午三点的会议"


@pytest.fixture
def meetings(registry):
    start = "2026-12-02T15:00:00+08:00"
    rows = [
        {"input": "帮我约Bob明天下午三点的会议", "ideal": SAID, "start": start, "count": 1},
        asks("几点下班？", "六点"),
    ]
    add_eval(registry, "meet.v0", [*rows, asks("帮我约Ann", SAID, count=1), asks("帮我约Li", SAID, count=1)])


def booked(case):
    world = World(case)
    world.call("calendar_create", case.success_criteria[0].arguments)
    return replace(play(case), state=world.state)


def test_a_planned_case_fails_an_agent_that_only_says_the_words(root, meetings):
    write(root / "data/legacy/migrate.yaml", PLAN)

    done = Migrated(root)

    case = done.cases["meet.v0.0"]
    assert (case.kind, case.risk, case.messages[0]["role"]) == ("task", "high", "user")
    assert case.success_criteria[0].arguments == {"start": "2026-12-02T15:00:00+08:00", "with": ["Bob@example.com"]}
    assert [each.fidelity for each in case.success_criteria] == ["approximate", "approximate", "exact"]
    assert (outcome(case, SAID), overall(grade(case, booked(case)))) == ("fail", "pass")
    assert (done.cases["meet.v0.1"].kind, done.cases["meet.v0.1"].available_tools) == ("text", [])
    assert done.cases["meet.v0.2"].success_criteria[0].arguments["start"] == "2026-12-03T09:00:00+08:00"
    assert list(done.held) == ["meet.v0.3"]
    assert "no value for {{ start }}" in done.held["meet.v0.3"]["reason"]


@pytest.mark.parametrize(
    ("entry", "held"),
    [
        ("", 3),
        ("{available_tools: [{name: f}], success_criteria: [{type: text, contains: 已}], rows: flagged}", 3),
        ("{kind: task}", 4),
        ("{success_criteria: [{type: tool_call, name: unlisted}]}", 4),
        ("{kind: text}", 0),
        ("{available_tools: [{name: f}], success_criteria: [{type: tool_call, name: f}]}", 0),
    ],
)
def test_a_task_is_held_until_its_plan_checks_an_action(root, meetings, entry, held):
    write(root / "data/legacy/migrate.yaml", f"meet.v0: {entry}")
    done = Migrated(root)
    assert (len(done.held), len(done.cases)) == (held, 4 - held)
    assert {overall(grade(case, play(case))) for case in done.cases.values()} <= {"pass"}


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("\nmeet.v1: {kind: text}", "line 2: no old eval is called meet.v1. Did you mean meet.v0?"),
        ("meet.v0:\n  fixture: []", "line 2: unknown key meet.v0.fixture. Did you mean fixtures?"),
        ("meet.v0:\n  success_criteria:\n  - {type: tool_call, name: f, argument: '{{ a }}'}", "line 3: unknown key"),
        ("meet.v0:\n  extract: ['(a)']", "line 2: .*name the part to take"),
    ],
)
def test_a_fault_in_the_plan_names_its_line(root, meetings, plan, message):
    write(root / "data/legacy/migrate.yaml", plan)
    with pytest.raises(CasemillError, match=f"data/legacy/migrate.yaml, {message}"):
        Migrated(root)


def test_dedupe_and_tag_are_told_the_same_as_of_an_authored_case(root, registry, meetings):
    write_lines(registry / "data/shots.jsonl", [{"sample": [{"role": "user", "content": "example"}]}])
    add_eval(registry, "few.v0", [asks("q", "a")], num_few_shot=1, few_shot_jsonl="shots.jsonl")
    write(root / "data/legacy/migrate.yaml", PLAN + "  follow_ups: [谢谢]")

    done = Migrated(root)

    assert len(done.cases) == 4
    for row in done.rows("candidates"):
        assert candidate_row(done.cases[row["case_id"]], row["file"], row["line"]).items() <= row.items()


def test_what_only_one_plan_sets_is_stored_and_other_evals_keep_their_blanks(root, registry, meetings):
    add_eval(registry, "quiz.v0", [asks("q", "a")])
    write(root / "data/legacy/migrate.yaml", PLAN + "  suite: challenge\n  split: holdout\n  follow_ups: [谢谢]")

    cases = Migrated(root).cases

    stored = {name: (case.suite, case.split, case.follow_ups) for name, case in cases.items()}
    assert stored["meet.v0.0"] == ("challenge", "holdout", ["谢谢"])
    assert stored["quiz.v0.0"] == (None, None, [])


def test_a_plan_gives_a_custom_class_a_goal_and_a_grader(root, registry):
    add_eval(registry, "own.v0", [{"task": "Add 2 and 2", "answer": 4}, {"task": "?"}], "mine:Eval")
    write(root / "data/legacy/migrate.yaml", 'own.v0: {goal: "{{ task }}", ideal: "{{ answer }}", grader: Includes}')

    done = Migrated(root)

    case = done.cases["own.v0.0"]
    assert (case.goal, case.success_criteria[0].fidelity, outcome(case, "It is 4")) == (
        "Add 2 and 2",
        "approximate",
        "pass",
    )
    assert done.held["own.v0.1"]["code"] == "plan_misfit"
