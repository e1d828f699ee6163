"""How the steps of traces and logs become one conversation."""

from tests.intake.inboxes import HISTORY, WEATHER, assistant, calls, observation, read, result, script, system, user

FIRST, SECOND = observation("a", HISTORY[:1], HISTORY[1]), observation("b", HISTORY, assistant("Yes."), 2)
RUN = observation("run", {"city": "Oslo"}, "wet", 1, type="TOOL", name="execute_tool weather")


def turn(trace, second, history, answer, **more):
    return observation(f"step-{trace}", history, assistant(answer), second, traceId=trace, **{"sessionId": "s", **more})


def logged(history, message, id=None):
    return {"request": {"messages": history}, "response": {"id": id, "choices": [{"message": message}]}}


def test_a_call_that_appears_three_times_counts_once():
    assert script(read([SECOND, RUN], [FIRST, RUN]).incident) == WEATHER


def test_an_execution_gives_the_result_and_error_that_no_later_call_repeats():
    failed = RUN | {"output": None, "level": "ERROR", "statusMessage": "timeout"}

    incident = read([FIRST, failed]).incident

    assert (script(incident)[2], incident["signals"]) == ("weather !> timeout", ["tool_error"])


def test_a_tool_that_no_model_asked_for_stands_at_its_time():
    steps = [observation("a", [user("Rain?")], assistant("Wait.")), RUN]
    steps += [observation("b", [user("Rain?"), assistant("Wait."), user("So?")], assistant("Yes."), 2)]

    assert script(read(steps).incident) == [WEATHER[0], "assistant: Wait.", *WEATHER[1:3], "user: So?", WEATHER[3]]


def test_a_history_that_slides_loses_nothing():
    later = observation("c", [assistant("Yes."), user("Snow?")], assistant("No."), 3)

    assert script(read([FIRST, SECOND, later]).incident) == [*WEATHER, "user: Snow?", "assistant: No."]


def test_a_retry_repeats_no_question():
    failed = observation("x", HISTORY[:1], None, level="ERROR", statusMessage="429")

    incident = read([failed, FIRST | {"startTime": "2026-05-01T10:00:01Z"}, SECOND]).incident

    assert (script(incident), incident["signals"], incident["error"]) == (WEATHER, ["error", "retry"], "429")


def test_an_evaluator_is_no_part_of_the_conversation():
    judge = [
        observation("j", None, None, 3, type="EVALUATOR"),
        observation("k", "Rate it", "5", 4, parentObservationId="j"),
    ]

    assert script(read([FIRST, SECOND, *judge]).incident) == WEATHER


def test_each_agent_keeps_its_name_and_the_users_words_have_none():
    steps = [
        observation("root", "Rain?", "Yes.", type="SPAN"),
        observation("a", [system("Route."), user("Classify: Rain?")], "forecast", 1, name="router"),
        observation("agent", None, None, 2, type="AGENT", name="forecaster", parentObservationId="root"),
        observation("b", [system("Answer."), user("Rain?")], "Yes.", 3, parentObservationId="agent"),
    ]

    assert script(read(steps).incident) == [
        *("[router] system: Route.", "[router] user: Classify: Rain?", "[router] assistant: forecast"),
        *("[forecaster] system: Answer.", "user: Rain?", "[forecaster] assistant: Yes."),
    ]


def test_the_traces_of_a_session_are_one_incident_that_any_of_their_ids_finds():
    traces = [turn("a", 5, [user("1"), assistant("one"), user("2")], "two"), turn("z", 1, [user("1")], "one")]

    found = read(traces, "incident_id,reviewer,risk\na,A,low\nz,B,low\ns,C,low\nstep-a,D,low")

    assert script(found.incident) == ["user: 1", "assistant: one", "user: 2", "assistant: two"]
    assert (found.incident["aliases"], found.incident["session_id"]) == (["a"], "s")
    assert [each["incident_id"] for each in found.annotations] == ["z"] * 4


def test_a_session_without_history_keeps_a_repeated_answer_and_one_system_prompt():
    traces = [turn(str(second), second, [system(f"It is {second}."), user("yes")], "Done.") for second in (1, 2)]

    assert script(read(traces).incident) == ["system: It is 1.", *["user: yes", "assistant: Done."] * 2]


def test_an_answer_that_the_application_edited_is_not_repeated():
    traces = [turn("a", 1, [user("1")], "one"), turn("b", 2, [user("1"), assistant("One!"), user("2")], "two")]

    assert script(read(traces).incident) == ["user: 1", "assistant: one", "user: 2", "assistant: two"]


def test_a_session_that_users_share_is_no_conversation():
    traces = [turn(name, 1, [user("Hi")], "Yo", userId=name) for name in ("ann", "bo")]

    assert len(read(traces).incidents) == 2


def test_a_refusal_in_the_metadata_of_any_trace_counts():
    traces = [
        turn("a", 1, [user("1")], "x", metadata={"consent": True}),
        turn("b", 2, [user("2")], "y", metadata={"consent": "no"}),
    ]

    assert read(traces).incident["consent"] is False


def test_metadata_is_kept_by_allow_list():
    step = FIRST | {"model": "m", "userId": "ann", "metadata": {"host": "anns-laptop", "tier": "gold"}}

    assert read([step], metadata=["tier"]).incident["metadata"] == {"model": "m", "tier": "gold"}


def test_logged_calls_are_chained_by_history_and_part_where_they_differ():
    opening = [user("Hi"), assistant("Yo")]
    log = [
        logged(opening[:1], opening[1], "r1"),
        *(logged([*opening, user(each)], assistant("Ok"), each) for each in "ab"),
    ]

    found = read(log, "incident_id,risk\nr1,low")

    assert [script(incident)[2] for incident in found.incidents] == ["user: a", "user: b"]
    assert [incident.get("records", 1) for incident in found.incidents] == [2, 1]
    assert found.annotations[0]["incident_id"] == "a"


def test_responses_that_the_provider_chained_make_one_conversation():
    def response(id, previous, items, output):
        answer = {"id": id, "object": "response", "created_at": 1777000000, "output": [output]}
        return {"request": {"input": items, "previous_response_id": previous}, "response": answer}

    call = {"type": "function_call", "call_id": "c", "name": "weather", "arguments": '{"city":"Oslo"}'}
    log = [
        response("r3", None, "Rain?", call),
        response("r2", "r3", [{"type": "function_call_output", "call_id": "c", "output": "wet"}], assistant("Yes.")),
        response("r1", "r2", "Rain?", assistant("Still.")),
    ]

    assert script(read(log).incident) == [*WEATHER, "user: Rain?", "assistant: Still."]


def test_the_same_call_twice_with_one_id_keeps_both_results():
    history = [user("?"), calls("poll"), result("busy"), calls("poll"), result("done")]
    steps = [observation(str(end), history[:end], [*history, assistant("Ok")][end], end) for end in (1, 3, 5)]

    assert script(read(steps).incident) == [
        "user: ?",
        "poll({})",
        "poll => busy",
        "poll({})",
        "poll => done",
        "assistant: Ok",
    ]


def test_a_flat_log_is_chained_too():
    log = [
        {"model": "m", "messages": history, "response": {"choices": [{"message": message}]}}
        for history, message in ((HISTORY[:1], HISTORY[1]), (HISTORY, assistant("Yes.")))
    ]

    assert script(read(log).incident) == WEATHER


def test_calls_that_repeat_only_the_last_step_and_have_lists_for_ids():
    history = [calls("weather", ["run", "c1"], city="Oslo"), result("wet", ["run", "c1"])]

    incident = read([FIRST | {"output": history[:1]}, SECOND | {"input": history}]).incident

    assert (script(incident), incident["messages"][2]["tool_call_id"]) == (WEATHER, "c1")
