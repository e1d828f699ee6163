import json

import pytest
from tests.intake.inboxes import HISTORY, WEATHER, assistant, calls, observation, read, script, user

OSLO = {"city": "Oslo"}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOL = {"name": "weather", "description": "Forecast.", "parameters": SCHEMA}


def constructor(kind, **kwargs):
    return {"lc": 1, "type": "constructor", "id": ["langchain", "schema", "messages", kind], "kwargs": kwargs}


DIALECTS = {
    "old chat": (
        {
            "messages": [
                user([{"type": "text", "text": "Rain?"}]),
                {"role": "assistant", "function_call": {"name": "weather", "arguments": json.dumps(OSLO)}},
                {"role": "function", "name": "weather", "content": "wet"},
            ],
            "functions": [TOOL],
        },
        {"choices": [{"message": assistant("Yes.")}, {"message": assistant("An alternative.")}]},
    ),
    "responses": (
        {
            "input": [
                user("Rain?"),
                {"type": "reasoning", "encrypted_content": "gAAA"},
                {"type": "function_call", "id": "fc", "call_id": "c", "name": "weather", "arguments": json.dumps(OSLO)},
                {"type": "function_call_output", "call_id": "c", "output": [{"type": "input_text", "text": "wet"}]},
            ],
            "tools": [{"type": "function", **TOOL}, {"type": "web_search"}],
        },
        {
            "object": "response",
            "output": [{"type": "web_search_call"}, assistant([{"type": "output_text", "text": "Yes."}])],
        },
    ),
    "anthropic": (
        {
            "messages": [
                user("Rain?"),
                assistant(
                    [
                        {"type": "thinking", "signature": "x"},
                        {"type": "tool_use", "id": "c", "name": "weather", "input": OSLO},
                    ]
                ),
                user([{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "wet"}]}]),
            ],
            "tools": [{"name": "weather", "description": "Forecast.", "input_schema": SCHEMA}],
        },
        {"type": "message", **assistant([{"type": "text", "text": "Yes."}])},
    ),
    "langchain": (
        {
            "messages": [
                [
                    {"type": "human", "data": {"content": "Rain?"}},
                    constructor(
                        "AIMessageChunk",
                        content=[{"type": "tool_use", "id": "c", "name": "weather", "input": OSLO}],
                        tool_calls=[{"id": "c", "name": "weather", "args": OSLO}],
                        additional_kwargs={"tool_calls": calls("weather", "c", **OSLO)["tool_calls"]},
                    ),
                    {"type": "tool", "tool_call_id": "c", "content": "wet", "status": "success"},
                ]
            ],
            "tools": [TOOL],
        },
        {"generations": [[{"text": "Yes.", "message": constructor("AIMessage", content="Yes.")}]]},
    ),
    "gemini": (
        {
            "contents": [
                {"role": "user", "parts": [{"text": "Rain?"}]},
                {
                    "role": "model",
                    "parts": [{"text": "Hmm", "thought": True}, {"functionCall": {"name": "weather", "args": OSLO}}],
                },
                {"role": "user", "parts": [{"function_response": {"name": "weather", "response": "wet"}}]},
            ],
            "tools": [
                {
                    "functionDeclarations": [
                        TOOL | {"parameters": {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}}
                    ]
                }
            ],
        },
        {"candidates": [{"content": {"role": "model", "parts": [{"text": "Yes."}]}}]},
    ),
    "vercel": (
        {
            "messages": [
                user("Rain?"),
                assistant([{"type": "tool-call", "toolCallId": "c", "toolName": "weather", "input": OSLO}]),
                {
                    "role": "tool",
                    "content": [{"type": "tool-result", "toolCallId": "c", "output": {"type": "text", "value": "wet"}}],
                },
            ],
            "tools": [
                json.dumps({"type": "function", "name": "weather", "description": "Forecast.", "inputSchema": SCHEMA})
            ],
        },
        "Yes.",
    ),
    "bedrock": (
        {
            "messages": [
                user([{"text": "Rain?"}]),
                assistant([{"toolUse": {"toolUseId": "c", "name": "weather", "input": OSLO}}]),
                user([{"toolResult": {"toolUseId": "c", "content": [{"text": "wet"}]}}]),
            ],
            "toolConfig": {
                "tools": [
                    {"toolSpec": {"name": "weather", "description": "Forecast.", "inputSchema": {"json": SCHEMA}}}
                ]
            },
        },
        {"output": {"message": assistant([{"text": "Yes."}])}, "stopReason": "end_turn"},
    ),
    "stream": (
        {"messages": HISTORY, "tools": [TOOL]},
        "".join(
            f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [{'delta': {'content': piece}}]})}\n\n"
            for piece in ("Ye", "s.")
        )
        + "data: [DONE]",
    ),
}
ENVELOPES = {
    "log": lambda request, response: {"request": request, "response": response},
    "langfuse, JSON in JSON": lambda *payloads: observation("o", *(json.dumps(json.dumps(each)) for each in payloads)),
    "langsmith": lambda inputs, outputs: {"id": "r", "run_type": "llm", "inputs": inputs, "outputs": outputs},
}


@pytest.mark.parametrize("envelope", ENVELOPES)
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_in_every_envelope(dialect, envelope):
    incident = read([ENVELOPES[envelope](*DIALECTS[dialect])]).incident

    assert (script(incident), incident["tools"]) == (WEATHER, [TOOL])
    assert incident["messages"][1]["tool_calls"][0]["id"] == incident["messages"][2]["tool_call_id"] != ""


def test_a_structured_answer_stays_the_text_that_the_model_wrote():
    answer = '{"answer": "no", "confidence": 0.5}'

    assert script(read([observation("o", "123", answer)]).incident) == ["user: 123", f"assistant: {answer}"]


def test_broken_arguments_are_kept():
    broken = {"type": "ai", "invalid_tool_calls": [{"id": "c", "name": "pay", "args": '{"sum":'}]}

    assert script(read([{"messages": [user("?"), broken]}]).incident)[1] == 'pay({"sum":)'


def test_files_are_left_out():
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}

    incident = read(
        [{"messages": [user([image, {"type": "text", "text": "See data:image/png;base64,AAAA"}])]}]
    ).incident

    assert script(incident) == ["user: [image]\nSee [file]"]


def test_a_transcript_in_one_cell_is_split_into_turns():
    incident = read('id,对话\na,"客户：你好\n客服：您好\n请讲"').incident

    assert script(incident) == ["user: 你好", "assistant: 您好\n请讲"]
