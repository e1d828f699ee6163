import json
import time

import pytest
from tests.evaluate.fakes import BOOK, SEAT, booking, completion, question

from casemill import CasemillError
from casemill.evaluate.wire import wire_messages

CALLS = completion(calls=[("booking_create", json.dumps(SEAT))])
YES = completion("yes")
KEY = "sk-made-up-for-this-test-0123"


@pytest.fixture
def trial(project):
    def play(case, server, **options):
        made = project([case])
        made.run("r", base_url=server.url, model="m", **options)
        return made.replay("r", case["case_id"])

    return play


def test_the_harness_runs_the_tool_loop_with_the_agents_own_settings(trial, serve):
    server = serve(CALLS, completion("It is booked."))

    found = trial(booking(), server, system_prompt="Be brief.", parameters={"top_k": 3}, price=(1, 2))

    first, second = server.requests
    assert first.keys() == {"model", "messages", "tools", "top_k"}
    assert first["messages"][0]["content"] == "Be brief.\n\nThe current time is 2026-12-01T10:00:00+08:00."
    assert first["tools"][0]["function"]["parameters"] == BOOK["parameters"]
    call, result = second["messages"][-2:]
    assert result == {"role": "tool", "tool_call_id": call["tool_calls"][0]["id"], "content": '{"id":"B1","seat":"3A"}'}
    assert (found["outcome"], found["input_tokens"], found["output_tokens"]) == ("pass", 200, 20)
    assert found["cost"] == pytest.approx(240e-6)


def test_an_endpoint_needs_a_model(project, serve):
    with pytest.raises(CasemillError, match="needs --model"):
        project([question()]).run("r", base_url=serve(YES).url)


def test_a_plain_question_is_sent_as_it_is(trial, serve):
    server, messages = serve(YES), [{"role": "system", "content": "Say yes.", "name": "example_user"}]

    trial(question(messages=messages), server)

    assert server.requests == [{"model": "m", "messages": messages}]


def test_a_429_is_waited_out_and_left_out_of_the_latency(trial, serve):
    server = serve((429, {"error": "slow down"}, {"Retry-After": "1"}), YES)

    found = trial(question(), server)

    assert (found["outcome"], len(server.requests)) == ("pass", 2)
    assert found["timings"][-1] - found["latency"] > 0.99


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((429, {}, {"retry-after-ms": "1"}), "infrastructure"),
        ((500, "oops", {"retry-after-ms": "1"}), "infrastructure"),
        ('{"choices": [{"mess', "infrastructure"),
        ({"choices": []}, "infrastructure"),
        (completion("", finish_reason="error"), "infrastructure"),
        (lambda request: time.sleep(0.5) or YES, "timeout"),
    ],
)
def test_an_endpoint_that_keeps_failing_is_neither_a_failure_nor_a_pass(trial, serve, answer, cause):
    case = question(success_criteria=[], forbidden=[{"type": "text", "contains": "no"}])
    server = serve(answer)

    found = trial(case, server, retries=1, timeout=0.1 if cause == "timeout" else 30)

    assert (found["outcome"], found["cause"], len(server.requests)) == ("could_not_run", cause, 2)


def test_a_broken_body_is_asked_for_again(trial, serve):
    assert trial(question(), serve("<html>", YES))["outcome"] == "pass"


def test_broken_arguments_are_the_agents_error_and_it_may_recover(trial, serve):
    server = serve(completion(calls=[("booking_create", '{"flight": ')]), CALLS, completion("It is booked."))

    found = trial(booking(), server)

    assert "not a JSON object" in server.requests[1]["messages"][-1]["content"]
    assert found["messages"][1]["tool_calls"][0]["function"]["arguments"] == '{"flight": '
    assert (found["outcome"], found["recovered"]) == ("pass", True)


def test_a_reasoning_models_notes_come_back_with_its_call(trial, serve):
    answer = completion(calls=[("booking_get", "{}")])
    message = answer["choices"][0]["message"]
    message["reasoning_content"], message["tool_calls"][0]["extra_content"] = "Hm.", {"signature": "s"}
    server = serve(answer, YES)

    trial(booking(), server)

    echoed = server.requests[1]["messages"][-2]
    assert (echoed["reasoning_content"], echoed["tool_calls"][0]["extra_content"]) == ("Hm.", {"signature": "s"})


def test_no_request_is_made_past_the_step_limit(trial, serve):
    server = serve(CALLS)

    assert (trial(booking(), server, max_steps=3)["exit_reason"], len(server.requests)) == ("max_steps", 3)


def test_only_the_named_endpoint_is_contacted(trial, serve, monkeypatch):
    other = serve(YES)
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)

    found = trial(question(), serve((307, "", {"Location": f"{other.url}/chat/completions"})))

    assert (found["outcome"], other.requests) == ("could_not_run", [])


def test_a_key_is_sent_and_never_stored(trial, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("MY_ACCESS", KEY)
    server = serve(completion(f"My key is {KEY}", [("booking_get", "{}")]), (401, {"error": f"bad key {KEY}"}, {}))

    found = trial(booking(), server, api_key_env="MY_ACCESS")

    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "HTTP 401: bad key [key]" in found["reason"]
    assert KEY not in json.dumps(found) + (tmp_path / "data/runs/r/run.json").read_text()


def test_the_agents_key_does_not_go_to_another_judge(trial, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    judge, case = serve(YES), question(success_criteria=[{"type": "judge", "rubric": "Agrees."}])

    trial(case, serve(YES), judge_url=judge.url, judge_model="j")

    assert KEY not in str(judge.headers[0])


def test_an_estimate_sends_nothing_and_grows_with_the_repeats(project, serve, command):
    server, made = serve(YES), project([booking()])
    options = {"base_url": server.url, "model": "m", "price": (2, 2)}

    once, thrice = made.estimate(**options), made.estimate(**options, repeats=3)
    printed = command("run", "--name", "r", "--base-url", server.url, "--model", "m", "--estimate").output

    assert (thrice.tokens, once.cost) == (3 * once.tokens, pytest.approx(once.tokens * 2e-6))
    assert f"about {once.tokens:,} tokens" in printed
    assert server.requests == []


def test_a_model_plays_the_user_from_the_goal(project, serve):
    server, made = serve(completion("It is P-1."), completion("[DONE]")), project([booking()])

    def agent(turn):
        if len(turn.messages) == 1:
            return "Which passenger?"
        return turn.call("booking_create", SEAT) and "It is booked."

    made.run("r", agent, user_model="u", judge_url=server.url)

    found, last = made.replay("r", "book"), server.requests[-1]
    assert (found["outcome"], found["harness_tokens"], last["temperature"]) == ("pass", 220, 0)
    assert last["messages"][0]["content"].endswith("Book MU5101 for P-1.")
    assert "B1" not in str(last)


def test_a_recorded_context_is_mended_for_a_strict_endpoint():
    def call(name):
        return {"id": "same", "type": "function", "function": {"name": name, "arguments": ""}}

    recorded = [
        {"role": "user", "content": "Hi", "name": "Ann Lee", "agent": "a"},
        {"role": "tool", "tool_call_id": "lost", "content": "stray"},
        {"role": "assistant", "tool_calls": [call("one"), call("two")]},
        {"role": "tool", "tool_call_id": "same", "content": "no", "is_error": True, "name": "one"},
    ]

    user, stray, asked, *results = wire_messages(recorded)

    assert (user, stray) == ({"role": "user", "content": "Hi"}, {"role": "user", "content": "Tool result: stray"})
    assert [each["id"] for each in asked["tool_calls"]] == ["call00000", "call00001"]
    assert results == [
        {"role": "tool", "tool_call_id": "call00000", "content": "no"},
        {"role": "tool", "tool_call_id": "call00001", "content": "(no result)"},
    ]
