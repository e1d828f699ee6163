"""The habits of particular instrumentations and stores, each on the same synthetic conversation."""

import csv
import io
import json

import pytest
from tests.intake.inboxes import HISTORY, WEATHER, assistant, calls, read, result, script, user
from tests.intake.test_trace_formats import CHAT, SPAN_ID, TRACE_ID, as_parquet, key_values, otlp, typed

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
BEDROCK_EVENTS = [
    ("gen_ai.user.message", {"content": [{"text": "Rain?"}]}),
    (
        "gen_ai.assistant.message",
        {"content": [{"toolUse": {"toolUseId": "c1", "name": "weather", "input": {"city": "Oslo"}}}]},
    ),
    ("gen_ai.tool.message", {"content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": "wet"}]}}]}),
    ("gen_ai.choice", {"message": [{"text": "Yes."}]}),
]
ANSWERED = {"gen_ai.input.messages": json.dumps(HISTORY), "gen_ai.output.messages": json.dumps([assistant("Yes.")])}


def printed(body):
    return {key: json.dumps(value) for key, value in body.items()}


def events(pairs):
    return [{"name": name, "attributes": key_values(printed(body))} for name, body in pairs]


def logs(*records):
    records = [{"traceId": TRACE_ID, "spanId": SPAN_ID, **record} for record in records]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def flat_span(attributes, trace=TRACE_ID, **more):
    return {"name": "chat", "context": {"trace_id": trace, "span_id": SPAN_ID}, "attributes": attributes, **more}


def test_strands_prints_bedrock_parts_into_its_events():
    assert script(read(otlp(CHAT, events=events(BEDROCK_EVENTS))).incident) == WEATHER


def test_the_nulls_that_parquet_adds_to_events_change_no_role():
    listed = [
        {"name": name, "attributes": {"role": None, "content": None, **printed(body)}} for name, body in BEDROCK_EVENTS
    ]
    listed[2]["attributes"]["role"] = "tool"

    assert script(read(as_parquet([flat_span(CHAT, events=listed)])).incident) == WEATHER


def test_a_strands_tool_span_gives_its_arguments_result_and_schema():
    tool = {"gen_ai.tool.name": "weather", "gen_ai.tool.json_schema": json.dumps(SCHEMA)}
    logged = [("gen_ai.tool.message", {"content": {"city": "Oslo"}}), ("gen_ai.choice", {"message": [{"text": "wet"}]})]
    incident = read(otlp(tool, events=events(logged))).incident

    assert script(incident) == WEATHER[1:3]
    assert incident["tools"][0]["parameters"] == SCHEMA


@pytest.mark.parametrize("text", ['[{"text": "a"}, {"text": "b"}]', '[{"text": "a", "score": 1}]', '[{"type": "cat"}]'])
def test_a_structured_answer_is_not_taken_for_parts(text):
    assert read([{"id": "a", "messages": [user("List."), assistant(text)]}]).incident["messages"][1]["content"] == text


def test_a_logged_choice_that_only_calls_says_nothing():
    choice = {"message": {"role": "assistant", "tool_calls": HISTORY[1]["tool_calls"]}, "finish_reason": "tool_calls"}
    records = [("gen_ai.user.message", {"content": "Rain?"}), ("gen_ai.choice", choice)]

    found = read(logs(*({"eventName": name, "body": typed(body)} for name, body in records)))

    assert script(found.incident) == WEATHER[:2]


@pytest.mark.parametrize("padding", ["", "x" * 2000])
def test_a_log_record_completes_a_span_that_leaves_out_the_prompt_and_the_schemas(padding):
    span = otlp(CHAT | {"gen_ai.tool.definitions": '[{"name": "weather", "parameters": null}]', "padding": padding})
    details = ANSWERED | {
        "gen_ai.system_instructions": [{"type": "text", "content": "Be brief."}],
        "gen_ai.tool.definitions": [{"name": "weather", "parameters": SCHEMA}],
    }
    log = logs({"eventName": "gen_ai.client.inference.operation.details", "attributes": key_values(details)})
    incident = read(span, log).incident

    assert script(incident) == ["system: Be brief.", *WEATHER]
    assert [tool["parameters"] for tool in incident["tools"]] == [SCHEMA]


def as_trace(history):
    return otlp(CHAT | ANSWERED | {"gen_ai.input.messages": json.dumps(history)})


@pytest.mark.parametrize("export", [as_trace, lambda history: [{"messages": [*history, assistant("Yes.")]}]])
class TestIdsOfResults:
    def test_a_result_under_another_id_answers_the_call_that_has_none(self, export):
        history = [user("Rain?"), calls("weather", id="fc_1", city="Oslo"), result("wet", id="call_1")]

        assert script(read(export(history)).incident) == WEATHER

    def test_a_stray_result_does_not_take_the_place_of_the_right_one(self, export):
        lines = script(read(export([*HISTORY[:2], result("stray", id="other"), HISTORY[2]])).incident)

        assert {"weather => wet", "unknown => stray"} <= set(lines)


def test_tool_spans_without_any_content_say_what_to_turn_on():
    found = read(otlp({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "weather"}))

    assert not found.incidents
    assert "turn on the capture" in found.reasons[0]


@pytest.mark.parametrize(("status", "signals"), [({}, []), ({"code": 2}, ["error", "retry"])])
def test_a_stream_logged_as_two_spans_is_no_retry_unless_the_first_failed(status, signals):
    asked = otlp(CHAT | {"gen_ai.input.messages": json.dumps(HISTORY)}, spanId="01" * 8, status=status)
    incident = read([asked, otlp(CHAT | ANSWERED)]).incident

    assert (script(incident), incident.get("signals", [])) == (WEATHER, signals)


def test_a_dumped_span_keeps_a_payload_named_like_numbered_attributes():
    payloads = {
        "gen_ai.prompt": {"messages": HISTORY},
        "gen_ai.completion": {"choices": [{"message": assistant("Yes.")}]},
    }

    assert script(read([flat_span(CHAT | printed(payloads))]).incident) == WEATHER


def test_a_phoenix_frame_saved_as_csv_with_its_index():
    nested = {"operation": {"name": "chat"}, "input": {"messages": json.dumps(HISTORY)}}
    nested["output"] = {"messages": json.dumps([assistant("Yes.")])}
    header = ["context.span_id", "name", "span_kind", "context.span_id", "context.trace_id", "attributes.gen_ai"]
    csv.writer(text := io.StringIO()).writerows([header, [SPAN_ID, "chat", "LLM", SPAN_ID, TRACE_ID, repr(nested)]])

    assert script(read(text.getvalue()).incident) == WEATHER


def test_phoenix_writes_typed_attributes_with_nulls_and_their_sessions_join():
    def span(trace, attributes):
        listed = [
            {"key": key, "value": {"array_value": None, "string_value": each}} for key, each in attributes.items()
        ]
        return {"attributes": listed, "name": "chat", "span_id": SPAN_ID, "trace_id": trace}

    session = {"session.id": "s1"}
    incident = read({"data": [span(TRACE_ID, CHAT | ANSWERED | session), span("ef" * 16, session)]}).incident

    assert (script(incident), incident["aliases"]) == (WEATHER, ["ef" * 16])


def numbered(prefix, *messages):
    return {f"{prefix}.{at}.message.{key}": value for at, each in enumerate(messages) for key, value in each.items()}


LLM = {"openinference.span.kind": "LLM"}
CALL = {"role": "assistant", "tool_calls.0.tool_call.function.name": "weather"}
CALL["tool_calls.0.tool_call.function.arguments"] = '{"city": "Oslo"}'


@pytest.mark.parametrize(
    ("payload", "message", "line"),
    [
        ({"finish_reason": "function_calls", "content": [{"name": "weather", "arguments": "{}"}]}, CALL, WEATHER[1]),
        ({"said": "Yes.", "cached": False}, assistant("Yes."), WEATHER[3]),
    ],
)
def test_numbered_attributes_tell_an_output_in_a_frameworks_own_shape(payload, message, line):
    asked = numbered("llm.input_messages", user("Rain?"))
    span = otlp(LLM | asked | numbered("llm.output_messages", message) | {"output.value": json.dumps(payload)})

    assert script(read(span).incident) == [WEATHER[0], line]


def test_a_result_missing_from_the_history_comes_from_the_tools_span():
    history = numbered("llm.input_messages", user("Rain?"), CALL, {"role": "function"})
    tool = {"openinference.span.kind": "TOOL", "tool.name": "weather", "output.value": "wet"}

    found = read([otlp(LLM | history | {"output.value": "Yes."}), otlp(tool, spanId="01" * 8)])

    assert script(found.incident) == WEATHER


def test_llamaindex_preparing_a_request_is_no_model_call():
    prepared = otlp(LLM | {"output.value": '{"tools": []}'}, spanId="01" * 8, name="OpenAI._prepare_chat_with_tools")

    assert script(read([prepared, otlp(CHAT | ANSWERED)]).incident) == WEATHER


def test_parallel_calls_logged_as_a_message_each_are_one_turn():
    first, second = calls("weather", city="Oslo"), calls("weather", "c2", city="Rome")
    answers = [result("wet"), result("dry", "c2")]

    def calls_by_turn(*history):
        incident = read(as_trace([user("Rain?"), *history])).incident
        return [len(message["tool_calls"]) for message in incident["messages"] if "tool_calls" in message]

    assert calls_by_turn(first, second, *answers) == [2]
    assert calls_by_turn(first, answers[0], second, answers[1]) == [1, 1]


def test_an_attribute_with_every_kind_of_value_gives_the_one_that_is_set():
    export = otlp(ANSWERED | {"gen_ai.input.messages": HISTORY})
    for attribute in export["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["attributes"]:
        attribute["value"] = {"stringValue": None, "intValue": None} | attribute["value"]

    assert script(read([export]).incident) == WEATHER


def test_a_trace_id_of_blanks_is_no_id():
    found = read(otlp(CHAT | ANSWERED, traceId=" " * 32))

    assert not found.incidents
    assert "lacks its own id" in found.reasons[0]
