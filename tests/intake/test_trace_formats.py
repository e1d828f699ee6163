import base64
import csv
import io
import json
import re

import polars as pl
import pytest
from tests.intake.inboxes import HISTORY, WEATHER, assistant, observation, read, script, user, without_place

TRACE = {"id": "t1", "timestamp": "2026-05-01T10:00:00Z", "bookmarked": False, "input": None, "output": None}
STEP = observation("o1", HISTORY, assistant("Yes."))
SCORE = {"traceId": "t1", "source": "ANNOTATION", "dataType": "CATEGORICAL", "authorUserName": "Ann"}
TRACE_ID, SPAN_ID = "ab" * 16, "cd" * 8


def as_csv(rows, cell=lambda value: value if isinstance(value, str | None) else json.dumps(value)):
    writer = csv.writer(text := io.StringIO())
    writer.writerows([rows[0], *(map(cell, row.values()) for row in rows)])
    return text.getvalue()


def as_parquet(rows):
    pl.DataFrame(rows).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def with_text_payloads(row):
    return row | {key: json.dumps(row[key]) for key in ("input", "output")}


def old_cell(value):
    return '""' if value is None else json.dumps(value)


BLOB = {
    re.sub("[A-Z]", lambda match: f"_{match[0].lower()}", key): value for key, value in with_text_payloads(STEP).items()
}
BLOB["start_time"] = "2026-05-01 10:00:00.000000"


@pytest.mark.parametrize(
    "files",
    [
        [{"trace": TRACE | {"observations": []}, "observations": [with_text_payloads(STEP)]}],
        [{"observations": [STEP], "scores": []}],
        [TRACE | {"observations": [STEP], "scores": []}],
        [{"data": [TRACE | {"observations": ["o1"], "scores": ["s1"]}], "meta": {}}, {"data": [STEP], "meta": {}}],
        [{"id": "s", "createdAt": "2026-05-01", "traces": [TRACE | {"observations": [STEP]}], "comments": []}],
        [as_csv([TRACE]), as_csv([STEP])],
        [as_csv([TRACE], old_cell), as_csv([with_text_payloads(STEP)], old_cell)],
        [[BLOB], as_parquet([BLOB]), as_csv([BLOB])],
    ],
    ids=["download", "v4", "single trace", "pages", "session", "batch CSV", "old CSV", "blob"],
)
def test_each_route_out_of_langfuse(files):
    incident = read(*files).incident

    assert (incident["incident_id"], incident["time"], script(incident)) == ("t1", "2026-05-01T10:00:00+00:00", WEATHER)


def test_the_latest_copy_of_an_observation_counts():
    copies = [
        STEP | {"output": text, "updatedAt": f"2026-05-0{day}"} for day, text in ((2, "New."), (1, "Old and long."))
    ]

    assert script(read(copies).incident)[-1] == "assistant: New."


def test_a_trace_export_alone_gives_its_question_answer_and_scores():
    incident = read(
        as_csv([TRACE | {"input": {"question": "Rain?"}, "output": {"answer": "Yes."}, "helpful": [0.1]}])
    ).incident

    assert script(incident) == ["user: Rain?", "assistant: Yes."]
    assert "tool calls may be missing" in incident["metadata"]["incomplete"]
    assert (incident["feedback"], incident["signals"]) == ([{"name": "helpful", "value": 0.1}], ["low_score"])


def test_a_trace_without_text_says_what_to_export():
    assert "export the observations" in read([TRACE]).reasons[0]
    assert "export the child runs" in read([{"id": "r", "run_type": "chain", "child_run_ids": ["x"]}]).reasons[0]


def test_a_persons_langfuse_scores_are_one_annotation_and_a_models_are_feedback():
    scores = [
        SCORE | {"name": "风险", "stringValue": "low", "value": 0, "timestamp": "2026-05-02"},
        SCORE | {"name": "风险", "stringValue": "高", "value": 2, "timestamp": "2026-05-03"},
        SCORE | {"name": "output", "dataType": "CORRECTION", "stringValue": "No.", "comment": "It was dry."},
        SCORE
        | {
            "name": "tone",
            "dataType": "NUMERIC",
            "value": 4,
            "traceId": None,
            "subject": {"kind": "observation", "id": "o1"},
        },
        SCORE | {"name": "decision", "source": "EVAL", "stringValue": "reject"},
        SCORE | {"name": "toxicity", "source": "EVAL", "dataType": "NUMERIC", "value": 0.9, "traceId": "absent"},
    ]

    found = read(scores, [STEP])

    answers = {"risk": "high", "expected_outcome": "No.", "reason": "It was dry.", "labels": {"tone": 4}}
    assert list(map(without_place, found.annotations)) == [
        {"incident_id": "t1", "reviewer": "Ann", "time": "2026-05-03T00:00:00+00:00", **answers}
    ]
    assert found.incidents[0]["feedback"] == [{"name": "decision", "value": "reject", "source": "eval"}]
    assert [reject["line"] for reject in found.rejects] == [6]


def test_scores_without_an_author_that_disagree_are_both_kept():
    scores = [SCORE | {"authorUserName": None, "name": "risk", "stringValue": risk} for risk in ("low", "high")]

    assert sorted(each["risk"] for each in read(scores, [STEP]).annotations) == ["high", "low"]


ROOT = {"id": "r", "trace_id": "r", "run_type": "chain", "session_id": "project", "inputs": {"input": "Rain?"}}
CALL = {
    "id": "m",
    "run_type": "llm",
    "inputs": {"messages": HISTORY},
    "outputs": {"choices": [{"message": assistant("Yes.")}]},
}
CHILD = CALL | {"trace_id": "r", "parent_run_id": "r"}


@pytest.mark.parametrize(
    "content",
    [
        {"runs": [ROOT, CHILD], "cursors": {}},
        [ROOT | {"child_runs": [CALL]}],
        {
            "post": [ROOT, CHILD | {"outputs": {}}],
            "patch": [{"id": "m", "trace_id": "r", "outputs": CALL["outputs"], "end_time": 1, "dotted_order": "m"}],
        },
        as_parquet(
            [
                {"outputs": None} | run | {key: json.dumps(run[key]) for key in run.keys() & {"inputs", "outputs"}}
                for run in (ROOT, CHILD)
            ]
        ),
        as_parquet([CHILD]),
        [ROOT | {"outputs": {"messages": [*HISTORY, assistant("Yes.")]}}],
        {"id": "r", "inputs": CALL["inputs"], "outputs": CALL["outputs"], "metadata": {}},
    ],
    ids=["query", "nested", "batch", "bulk text", "bulk structs", "graph root", "copied"],
)
def test_each_route_out_of_langsmith(content):
    incident = read(content).incident

    assert (incident["incident_id"], script(incident)) == ("r", WEATHER)
    assert "session_id" not in incident


def test_langsmith_joins_threads_and_not_projects():
    def root(id, **metadata):
        return ROOT | {"id": id, "trace_id": id, "extra": {"metadata": metadata}}

    found = read([root("a", thread_id="t"), root("b", thread_id="t"), root("c")])

    assert [(each["incident_id"], each.get("aliases")) for each in found.incidents] == [("a", ["b"]), ("c", None)]


def test_langsmith_feedback_on_a_child_run_finds_its_trace():
    person = {
        "run_id": "m",
        "key": "correct",
        "score": 0,
        "correction": "No.",
        "feedback_source": {"type": "app", "user_name": "Ann"},
    }

    found = read(
        [ROOT, CHILD, person, {"run_id": "r", "key": "thumbs", "score": 1, "feedback_source": {"type": "api"}}]
    )

    assert [(each["reviewer"], each["decision"], each["expected_outcome"]) for each in found.annotations] == [
        ("Ann", "promote", "No.")
    ]
    assert (found.incident["feedback"], found.incident["signals"]) == (
        [{"name": "thumbs", "value": 1, "source": "api"}],
        ["low_score"],
    )


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": key_values(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    return {} if value is None else {"stringValue": value}


def key_values(attributes):
    return [{"key": key, "value": typed(value)} for key, value in attributes.items()]


def otlp(attributes, **more):
    span = {"traceId": TRACE_ID, "spanId": SPAN_ID, "attributes": key_values(attributes), **more}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


CHAT = {"gen_ai.operation.name": "chat"}
EVENTS = [
    ("gen_ai.user.message", {"content": "Rain?"}),
    ("gen_ai.assistant.message", {"tool_calls": HISTORY[1]["tool_calls"]}),
    ("gen_ai.tool.message", {"id": "c1", "content": "wet"}),
    ("gen_ai.choice", {"message": {"content": "Yes."}}),
]
LOGS = [{"traceId": TRACE_ID, "spanId": SPAN_ID, "eventName": name, "body": typed(body)} for name, body in EVENTS]
NUMBERED = [
    {"message.role": "user", "message.contents": [{"message_content.type": "text", "message_content.text": "Rain?"}]},
    {
        "message.role": "assistant",
        "message.tool_calls": [
            {"tool_call.function.name": "weather", "tool_call.function.arguments": '{"city":"Oslo"}'}
        ],
    },
    {"message.role": "tool", "message.content": "wet"},
]
PHOENIX = {"name": "llm", "span_kind": "LLM", "start_time": "2026-05-01T10:00:00Z"}
FRAME = {
    "context.trace_id": TRACE_ID,
    "context.span_id": SPAN_ID,
    "attributes.llm.input_messages": NUMBERED,
    "attributes.output.value": "Yes.",
}
STRUCTURED = {"gen_ai.input.messages": HISTORY, "gen_ai.output.messages": [assistant("Yes.")]}


@pytest.mark.parametrize(
    "files",
    [
        [otlp(STRUCTURED, traceId=base64.b64encode(bytes.fromhex(TRACE_ID)).decode())],
        [otlp(CHAT, events=[{"name": name, "attributes": key_values(body)} for name, body in EVENTS])],
        [
            otlp(
                CHAT,
                events=[{"name": "gen_ai.client.inference.operation.details", "attributes": key_values(STRUCTURED)}],
            )
        ],
        [otlp(CHAT), {"resourceLogs": [{"scopeLogs": [{"logRecords": LOGS}]}]}],
        [
            [
                PHOENIX
                | {
                    "context": {"trace_id": TRACE_ID, "span_id": SPAN_ID},
                    "attributes": {"llm": {"input_messages": NUMBERED}, "output": {"value": "Yes."}},
                }
            ]
        ],
        [as_csv([PHOENIX | FRAME], str)],
        [as_parquet([PHOENIX | FRAME])],
        [[{"trace_id": int(TRACE_ID, 16), "span_id": f"0x{SPAN_ID}", "attributes": STRUCTURED}]],
    ],
    ids=[
        "structured",
        "events",
        "details event",
        "logs",
        "phoenix nested",
        "phoenix CSV",
        "phoenix Parquet",
        "SDK dump",
    ],
)
def test_each_spelling_of_opentelemetry(files):
    incident = read(*files).incident

    assert (incident["incident_id"], script(incident)) == (TRACE_ID, WEATHER)


def test_numbered_attributes_sort_as_numbers():
    attributes = {
        f"gen_ai.prompt.{number}.{key}": value for number in (10, 2, 0) for key, value in user(str(number)).items()
    }

    assert script(read(otlp(attributes)).incident) == ["user: 0", "user: 2", "user: 10"]


def test_an_exception_event_is_the_error():
    raised = {
        "name": "exception",
        "attributes": key_values({"exception.message": "boom", "exception.stacktrace": "/home/ann"}),
    }

    assert read(otlp(STRUCTURED, status={"code": "STATUS_CODE_ERROR"}, events=[raised])).incident["error"] == "boom"


def test_otlp_traces_of_one_conversation_join():
    def trace(digit):
        attributes = CHAT | {"gen_ai.conversation.id": "s", "input.value": digit}
        return otlp(attributes, traceId=digit * 32, startTimeUnixNano=f"177{9 - int(digit)}000000000000000")

    assert script(read([trace("1"), trace("2")]).incident) == ["user: 2", "user: 1"]


def test_a_hidden_payload_is_no_message():
    found = read(
        otlp({"openinference.span.kind": "LLM", "input.value": "__REDACTED__", "output.value": "__REDACTED__"})
    )

    assert "capture of message content" in found.reasons[0]


def test_a_phoenix_annotation_finds_its_span():
    label = {
        "span_id": SPAN_ID,
        "name": "risk",
        "annotator_kind": "HUMAN",
        "user_id": "Ann",
        "result": {"label": "high"},
    }

    assert read(otlp(STRUCTURED), {"data": [label]}).annotations[0]["risk"] == "high"


def test_a_log_attribute_without_a_text_key_breaks_nothing():
    log = LOGS[0] | {"attributes": [{"key": None, "value": typed("x")}]}

    assert script(read({"resourceLogs": [{"scopeLogs": [{"logRecords": [log]}]}]}).incident) == ["user: Rain?"]
