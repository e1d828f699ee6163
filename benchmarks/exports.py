"""A plain incident, written as each tracing tool would have exported it: a record for every model call and tool run."""

import json
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

Json = dict[str, Any]

MODEL = "gpt-4o-2024-08-06"
USAGE = {"prompt_tokens": 1840, "completion_tokens": 62, "total_tokens": 1902}


class Step(NamedTuple):
    """A model call, or with `call`, the run of a tool."""

    id: str
    time: datetime
    history: list[Json]
    message: Json
    call: Json | None


def steps(incident: Json) -> Iterator[Step]:
    messages, waiting = incident["messages"], []
    for place, message in enumerate(messages):
        waiting += message.get("tool_calls", [])
        if message["role"] in ("assistant", "tool"):
            time = datetime(2026, 5, 1, tzinfo=UTC) + timedelta(seconds=place)
            call = waiting.pop(0) if message["role"] == "tool" else None
            yield Step(_id(incident, place), time, messages[:place], message, call)


def _id(incident: Json, place: int = -1) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{incident['id']}/{place}").hex


def _completion(step: Step) -> Json:
    choices = [{"index": 0, "message": step.message, "finish_reason": "stop"}]
    created = int(step.time.timestamp())
    return {
        "id": f"chatcmpl-{step.id}",
        "object": "chat.completion",
        "created": created,
        "choices": choices,
        "usage": USAGE,
    }


def _request(incident: Json, step: Step) -> Json:
    return {"model": MODEL, "messages": step.history, "tools": incident["tools"]}


def _io(incident: Json, step: Step) -> tuple[str, Any, Any]:
    if step.call:
        return step.call["function"]["name"], json.loads(step.call["function"]["arguments"]), step.message["content"]
    return "chat", _request(incident, step), _completion(step)


def plain(incident: Json) -> Iterator[Json]:
    yield incident


def langfuse(incident: Json) -> Iterator[Json]:
    for step in steps(incident):
        name, given, answer = _io(incident, step)
        yield {
            **{"id": step.id[:16], "traceId": _id(incident), "projectId": "p1", "parentObservationId": None},
            **{"type": "TOOL" if step.call else "GENERATION", "name": name, "environment": "production"},
            **{"startTime": step.time.isoformat(), "endTime": step.time.isoformat(), "level": "DEFAULT"},
            **{"statusMessage": None, "model": None if step.call else MODEL, "usageDetails": USAGE},
            **{"input": given, "output": answer, "metadata": {}},
        }


def langfuse_text(incident: Json) -> Iterator[Json]:
    """Blob exports and the v2 API hold payloads as JSON text."""
    for row in langfuse(incident):
        yield row | {key: json.dumps(row[key]) for key in ("input", "output", "metadata")}


def langsmith(incident: Json) -> Iterator[Json]:
    trace = str(uuid.UUID(_id(incident)))
    yield {"id": trace, "trace_id": trace, "name": "agent", "run_type": "chain", "inputs": {}, "outputs": {}}
    for step in steps(incident):
        name, given, answer = _io(incident, step)
        yield {
            **{"id": str(uuid.UUID(step.id)), "trace_id": trace, "parent_run_id": trace, "name": name},
            **{"run_type": "tool" if step.call else "llm", "start_time": step.time.isoformat(), "error": None},
            **{"inputs": given, "outputs": {"output": answer} if step.call else answer, "status": "success"},
            **{"end_time": step.time.isoformat(), "extra": {"metadata": {"ls_model_name": MODEL}}, **USAGE},
        }


def _parts(message: Json) -> Json:
    if message["role"] == "tool":
        result = {"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}
        return {"role": "tool", "parts": [result]}
    parts = [{"type": "text", "content": message["content"]}] if message.get("content") else []
    parts += [{"type": "tool_call", "id": call["id"], **call["function"]} for call in message.get("tool_calls", [])]
    return {"role": message["role"], "parts": parts}


def genai_attributes(incident: Json, step: Step) -> Json:
    if step.call:
        return {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": step.call["function"]["name"],
            "gen_ai.tool.call.id": step.call["id"],
            "gen_ai.tool.call.arguments": step.call["function"]["arguments"],
            "gen_ai.tool.call.result": step.message["content"],
        }
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.input.messages": json.dumps(list(map(_parts, step.history))),
        "gen_ai.output.messages": json.dumps([_parts(step.message)]),
        "gen_ai.tool.definitions": json.dumps([{"type": "function", **each["function"]} for each in incident["tools"]]),
    }


def _numbered(prefix: str, messages: list[Json]) -> Json:
    attributes = {}
    for place, message in enumerate(messages):
        own = f"{prefix}.{place}.message"
        attributes |= {f"{own}.{key}": message[key] for key in ("role", "content", "tool_call_id") if message.get(key)}
        for number, call in enumerate(message.get("tool_calls", [])):
            fields = {"id": call["id"], **{f"function.{key}": value for key, value in call["function"].items()}}
            attributes |= {f"{own}.tool_calls.{number}.tool_call.{key}": value for key, value in fields.items()}
    return attributes


def openinference_attributes(incident: Json, step: Step) -> Json:
    name, given, answer = _io(incident, step)
    attributes = {"input.value": json.dumps(given), "output.value": answer if step.call else json.dumps(answer)}
    if step.call:
        return attributes | {"openinference.span.kind": "TOOL", "tool.name": name}
    return {
        **attributes,
        **{"openinference.span.kind": "LLM", "llm.model_name": MODEL},
        **_numbered("llm.input_messages", step.history),
        **_numbered("llm.output_messages", [step.message]),
        **{f"llm.tools.{place}.tool.json_schema": json.dumps(tool) for place, tool in enumerate(incident["tools"])},
    }


def _otlp_span(incident: Json, step: Step, attributes: Json) -> Json:
    return {
        **{"traceId": _id(incident), "spanId": step.id[:16], "name": "step", "kind": 3, "status": {}},
        "startTimeUnixNano": f"{int(step.time.timestamp())}000000000",
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }


def _otlp_export(spans: list[Json]) -> Json:
    return {"resourceSpans": [{"resource": {"attributes": []}, "scopeSpans": [{"spans": spans}]}]}


def _otlp(attributes_of: Callable[[Json, Step], Json]) -> Callable[[Json], Iterator[Json]]:
    def write(incident: Json) -> Iterator[Json]:
        yield _otlp_export([_otlp_span(incident, step, attributes_of(incident, step)) for step in steps(incident)])

    return write


def collector_batches(incidents: list[Json], size: int = 32) -> Iterator[Json]:
    """The spans of conversations that run at the same time, in the order of their times."""
    spans = [_otlp_span(each, step, genai_attributes(each, step)) for each in incidents for step in steps(each)]
    spans.sort(key=lambda span: span["startTimeUnixNano"])
    return (_otlp_export(spans[start : start + size]) for start in range(0, len(spans), size))


def phoenix(incident: Json) -> Iterator[Json]:
    for step in steps(incident):
        attributes = openinference_attributes(incident, step)
        yield {
            **{"context": {"trace_id": _id(incident), "span_id": step.id[:16]}, "name": "step", "parent_id": None},
            **{"span_kind": attributes.pop("openinference.span.kind"), "start_time": step.time.isoformat()},
            **{"status_code": "OK", "attributes": attributes, "events": []},
        }


def jaeger(incident: Json) -> Iterator[Json]:
    spans = [
        {
            **{"traceID": _id(incident), "spanID": step.id[:16], "operationName": "step", "references": []},
            "startTime": int(step.time.timestamp() * 1e6),
            "tags": [
                {"key": key, "type": "string", "value": value}
                for key, value in genai_attributes(incident, step).items()
            ],
        }
        for step in steps(incident)
    ]
    yield {"data": [{"traceID": _id(incident), "spans": spans, "processes": {}}]}


def openai_chat(incident: Json) -> Iterator[Json]:
    for step in steps(incident):
        if not step.call:
            yield {"request": _request(incident, step), "response": _completion(step)}


def _blocks(message: Json) -> Json:
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
        return {"role": "user", "content": [result]}
    blocks = [{"type": "text", "text": message["content"]}] if message.get("content") else []
    for call in message.get("tool_calls", []):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    return {"role": message["role"], "content": blocks}


def anthropic(incident: Json) -> Iterator[Json]:
    functions = [tool["function"] for tool in incident["tools"]]
    tools = [
        {"name": each["name"], "description": each["description"], "input_schema": each["parameters"]}
        for each in functions
    ]
    for step in steps(incident):
        if not step.call:
            system, *history = step.history
            request = {"system": system["content"], "messages": list(map(_blocks, history)), "tools": tools}
            yield {"request": request, "response": {"id": f"msg_{step.id}", "type": "message", **_blocks(step.message)}}


WRITERS: dict[str, Callable[[Json], Iterator[Json]]] = {
    "plain incidents": plain,
    "Langfuse": langfuse,
    "Langfuse, payloads as text": langfuse_text,
    "LangSmith": langsmith,
    "OTLP, GenAI": _otlp(genai_attributes),
    "OTLP, OpenInference": _otlp(openinference_attributes),
    "Phoenix": phoenix,
    "Jaeger": jaeger,
    "OpenAI chat log": openai_chat,
    "Anthropic log": anthropic,
}
