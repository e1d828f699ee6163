import asyncio
import json
import threading

import pytest
from tests.evaluate.fakes import BOOK, SEAT, booking, books, question

from casemill import CasemillError


@pytest.fixture
def trial(project):
    def play(case, agent, defaults="", **options):
        made = project([case], tools=defaults)
        made.run("r", agent, overwrite=True, **options)
        return made.replay("r", case["case_id"])

    return play


def results_of(trial):
    return [json.loads(message["content"]) for message in trial["messages"] if message["role"] == "tool"]


def test_each_trial_has_its_own_state(project):
    summary = project([booking()]).run("r", books, repeats=3)

    assert summary.passed_by_repeat == [1, 1, 1]
    assert summary.overall["consistency"] == 1


def test_a_missing_argument_is_an_error_and_changes_nothing(trial):
    found = trial(booking(), lambda turn: turn.call("booking_create", {"flight": "MU5101"}) and "It is booked.")

    assert results_of(found) == [{"error": "Invalid arguments: 'passenger_id' is a required property"}]
    assert (found["outcome"], found["failed_step"], found["state"]["bookings"]) == ("fail", 1, [])


@pytest.mark.parametrize(
    ("fault", "result", "written"),
    [
        ({"kind": "error"}, {"error": "The service failed."}, 0),
        ({"kind": "denied"}, {"error": "Permission denied."}, 0),
        ({"kind": "timeout_before"}, {"error": "The request timed out."}, 0),
        ({"kind": "timeout_after"}, {"error": "The request timed out."}, 1),
        ({"kind": "missing_fields", "fields": ["id"]}, {"seat": "3A"}, 1),
    ],
)
def test_seeded_faults(trial, fault, result, written):
    found = trial(booking(faults=[{"tool": "booking_create", **fault}]), books)

    assert (results_of(found), len(found["state"]["bookings"])) == ([result], written)


@pytest.mark.parametrize(("kind", "outcome"), [("timeout_before", "pass"), ("timeout_after", "fail")])
def test_a_blind_retry_books_twice_when_the_write_went_through(trial, kind, outcome):
    found = trial(booking(faults=[{"tool": "booking_create", "kind": kind}]), lambda turn: books(turn) + books(turn))

    assert (found["outcome"], found["recovered"]) == (outcome, outcome == "pass")


def test_fixtures_answer_first_then_the_sandbox_then_the_default(trial, tmp_path):
    (tmp_path / "box.py").write_text(
        "def booking_create(state, **_): return 'never'\ndef booking_get(state, id): return state['bookings'][id]\n"
    )

    def agent(turn):
        books(turn), turn.call("booking_get", {"id": 0}), turn.call("booking_cancel")

    defaults = "tools: {booking_get: {default: 1}, booking_cancel: {default: 2}}"
    found = trial(booking(), agent, defaults, sandbox="box.py")

    assert results_of(found) == [{"id": "B1", "seat": "3A"}, {"id": "B1", "seat": "3A", **SEAT}, 2]


def test_a_sandbox_that_raises_is_not_the_agents_failure(trial, tmp_path):
    (tmp_path / "box.py").write_text("def booking_get(state): raise OSError('down')\n")

    found = trial(booking(), lambda turn: turn.call("booking_get") and "", sandbox="box.py")

    assert (found["outcome"], found["cause"]) == ("could_not_run", "sandbox")


def test_a_failure_after_an_unanswered_call_could_not_run_until_its_draft_is_filled_in(project, tmp_path):
    def agent(turn):
        return "Sorry." if turn.call("booking_get", {"id": "B0"}).is_error else books(turn)

    made = project([booking()])
    assert made.run("r", agent).not_passed[0]["cause"] == "missing_fixture"

    draft = tmp_path / "more.yaml"
    draft.write_text(made.fixtures("r"))
    assert made.run("unfilled", agent, fixtures=draft).not_passed[0]["cause"] == "missing_fixture"
    draft.write_text(made.fixtures("r").replace("returns: null", "returns: {free: true}"))
    assert made.run("filled", agent, fixtures=draft).overall["passed"] == 1


@pytest.mark.parametrize(
    ("tool", "forbidden", "outcome"),
    [
        ("booking_get", [], "pass"),
        ("booking_cancel", [], "could_not_run"),
        ("booking_cancel", [{"type": "tool_call", "name": "booking_cancel"}], "fail"),
    ],
)
def test_a_missing_fixture_excuses_neither_a_write_nor_a_forbidden_call(trial, tool, forbidden, outcome):
    assert trial(booking(forbidden=forbidden), lambda turn: turn.call(tool) and books(turn))["outcome"] == outcome


def test_an_agent_that_loops_fails_at_twelve_steps_even_if_it_catches_errors(trial):
    def agent(turn):
        while True:
            try:
                turn.call("booking_get")
            except Exception:
                continue

    case = booking(success_criteria=[{"type": "tool_call", "name": "booking_get"}])
    found = trial(case, agent, "tools: {booking_get: {default: 1}}")

    assert (found["outcome"], found["exit_reason"], found["steps"]) == ("fail", "max_steps", 12)
    assert found["needless_calls"] == 11


def test_the_step_limit_also_stops_an_agents_own_tasks(trial):
    async def agent(turn):
        async def look():
            turn.call("booking_create", SEAT)

        async with asyncio.TaskGroup() as group:
            group.create_task(look()), group.create_task(look())

    assert trial(booking(), agent, max_steps=1)["exit_reason"] == "max_steps"


def test_a_reply_with_half_a_character_is_still_graded(trial):
    assert trial(question(), lambda turn: "yes \ud83d")["outcome"] == "pass"


def test_follow_ups_continue_the_conversation_with_its_memory(trial):
    def agent(turn):
        return turn.memory.setdefault("first", turn.messages[-1]["content"])

    found = trial(question(follow_ups=["And now?"]), agent, max_steps=1)

    assert [each["content"] for each in found["messages"]] == ["Say yes.", "Say yes.", "And now?", "Say yes."]


def test_a_handoff_ends_the_conversation(trial):
    case = question(
        follow_ups=["Hello?"],
        available_tools=[{"name": "transfer_to_human"}],
        fixtures=[{"tool": "transfer_to_human", "returns": "ok"}],
    )

    found = trial(case, lambda turn: turn.call("transfer_to_human") and None)

    assert (found["exit_reason"], found["steps"]) == ("handoff", 2)


def test_a_crash_is_never_a_pass(trial):
    def agent(turn):
        books(turn)
        next(iter([]))

    found = trial(booking(success_criteria=booking()["success_criteria"][:2]), agent)

    assert (found["outcome"], found["cause"], found["latency"]) == ("could_not_run", "crash", None)


def test_a_crash_does_not_hide_a_forbidden_call(trial):
    case = booking(forbidden=[{"type": "tool_call", "name": "booking_create"}])

    assert trial(case, lambda turn: books(turn) and 1 / 0)["outcome"] == "fail"


def test_an_agent_that_hangs_times_out_and_the_run_goes_on(project):
    released, made = threading.Event(), project([question("a"), question("b")])

    summary = made.run("r", lambda turn: (turn.case_id == "b" or released.wait()) and "yes", timeout=0.5, concurrency=1)
    released.set()

    assert [(each["case_id"], each["cause"]) for each in summary.not_passed] == [("a", "timeout")]


def test_five_trials_run_at_once(project):
    active, most = set(), []

    async def agent(turn):
        active.add(turn.case_id)
        await asyncio.sleep(0.01)
        most.append(len(active))
        active.remove(turn.case_id)
        return "yes"

    assert project([question(f"q{n}") for n in range(12)]).run("r", agent).overall["passed"] == 12
    assert max(most) == 5


@pytest.mark.parametrize(
    ("source", "given", "prompt", "roles"),
    [
        ("incident", None, "old", ["user"]),
        ("incident", "new", "new", ["user"]),
        ("expert", None, None, ["system", "user"]),
        ("expert", "new", "new", ["system", "user"]),
    ],
)
def test_only_a_recorded_prompt_is_replaced(trial, source, given, prompt, roles):
    seen = []
    messages = [{"role": "system", "content": "old"}, {"role": "user", "content": "Say yes."}]

    trial(question(source=source, messages=messages), seen.append, system_prompt=given)

    assert (seen[0].system_prompt, [each["role"] for each in seen[0].messages if each["content"]]) == (prompt, roles)


@pytest.mark.parametrize(("source", "offered"), [("incident", 1), ("expert", 3)])
def test_the_candidates_schemas_replace_the_recorded_ones(trial, tmp_path, source, offered):
    stricter = BOOK | {"parameters": BOOK["parameters"] | {"required": ["date"]}}
    (tmp_path / "tools.json").write_text(json.dumps([{"type": "function", "function": stricter}]))

    found = trial(booking(source=source), books, tools="tools.json")

    assert results_of(found) == [{"error": "Invalid arguments: 'date' is a required property"}]
    assert len(found["tools"]) == offered


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name one agent"),
        ({"model": "m"}, "Name one agent"),
        ({"base_url": "my-server/v1", "model": "m"}, "begins with http"),
        ({"agent": "nowhere.py"}, "is not a file"),
        ({"agent": "json:nothing"}, "has no function nothing"),
        ({"agent": "no-such-program --flag"}, "nor a program"),
        ({"agent": books, "judge_model": "j"}, "need --judge-url"),
        ({"agent": books, "slices": ["topic:bokking"]}, "Did you mean topic:booking"),
        ({"agent": books, "split": "holdout"}, "None of the dataset's 1 case"),
        ({"agent": books, "repeat": 2}, "Did you mean repeats"),
        ({"agent": books, "api_key_env": "sk-pasted-by-mistake"}, "Give its name, not the key"),
    ],
)
def test_bad_options_are_explained_before_anything_is_written(project, tmp_path, options, message):
    with pytest.raises(CasemillError, match=message):
        project([booking(slices=["topic:booking"])]).run("r", **options)
    assert not (tmp_path / "data/runs").exists()
