"""A run's traces as OTLP, with the attributes that Langfuse (GenAI) and Phoenix (OpenInference) read."""

import os
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from casemill.evaluate.replay import trace_of
from casemill.evaluate.runs import Run
from casemill.evaluate.wire import wire_messages
from casemill.grading.trace import Trace
from casemill.store.canonical import fingerprint, to_json
from casemill.store.errors import CasemillError
from casemill.store.files import replacing
from casemill.store.progress import progress
from casemill.store.version import VERSION

TRIALS_PER_REQUEST = 10
Span = dict[str, Any]


def write_traces(run: Run, path: Path) -> int:
    """OTLP JSON, a request on each line, as the OpenTelemetry Collector's files are."""
    count = 0
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        for traces in _batches(run):
            file.write(to_json(_request(run, [span for spans in traces for span in spans])) + "\n")
            count += len(traces)
    return count


def send_traces(run: Run, url: str) -> int:
    """As protobuf, because Phoenix takes nothing else."""
    import httpx2

    pairs = (pair.partition("=") for pair in os.environ.get("OTEL_EXPORTER_OTLP_HEADERS", "").split(",") if "=" in pair)
    headers = {name.strip(): unquote(value).strip() for name, _, value in pairs}
    count = 0
    with httpx2.Client(headers=headers | {"Content-Type": "application/x-protobuf"}, timeout=60) as client:
        for traces in _batches(run):
            try:
                response = client.post(url, content=_protobuf(run, [span for spans in traces for span in spans]))
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise CasemillError(f"The collector could not be reached ({type(error).__name__}).") from None
            if not response.is_success:
                raise CasemillError(
                    f"The collector answered with HTTP {response.status_code} after {count} trace(s). "
                    "Check that the URL ends in /v1/traces, and OTEL_EXPORTER_OTLP_HEADERS."
                )
            count += len(traces)
    return count


def _protobuf(run: Run, spans: list[Span]) -> bytes:
    from google.protobuf.json_format import ParseDict
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    # OTLP's JSON writes ids in hex, and protobuf's own in base64.
    ids = ("traceId", "spanId", "parentSpanId")
    spans = [span | {name: b64encode(bytes.fromhex(span[name])).decode() for name in ids} for span in spans]
    return ParseDict(_request(run, spans), ExportTraceServiceRequest()).SerializeToString()


def _batches(run: Run) -> Iterator[list[list[Span]]]:
    trials = progress(run.trials(), "exporting", "trials", run.record.trials)
    traces = (_spans(trial, run.record.system["model"]) for trial in trials if trial["cause"] != "not_run")
    while batch := list(islice(traces, TRIALS_PER_REQUEST)):
        yield batch


def _request(run: Run, spans: list[Span]) -> dict[str, Any]:
    resource = _attributes({"service.name": "casemill", "service.version": run.record.system_version})
    scope = {"scope": {"name": "casemill", "version": VERSION}, "spans": spans}
    return {"resourceSpans": [{"resource": {"attributes": resource}, "scopeSpans": [scope]}]}


def _attributes(values: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in values.items()
        if value is not None
    ]


def _spans(trial: Mapping[str, Any], model: str | None) -> list[Span]:
    """One span for the trial, and under it one for each answer of the agent and each tool call."""
    trace = trace_of(trial)
    trace_id = fingerprint([trial[name] for name in ("run", "case_id", "repeat", "started_at")])[:32]
    began = round(datetime.fromisoformat(trial["started_at"]).timestamp() * 1e6) * 1000
    times = [str(began + round(seconds * 1e9)) for seconds in (0, *trial["timings"])]

    def span(name: str, step: int | None, attributes: Mapping[str, Any], error: str | None = None) -> Span:
        start, end = (0, -1) if step is None else (step - trace.start, step - trace.start + 1)
        return {
            "traceId": trace_id,
            "spanId": trace_id[:16] if step is None else fingerprint([trace_id, step])[:16],
            "parentSpanId": "" if step is None else trace_id[:16],
            "name": name,
            "kind": 1,
            "startTimeUnixNano": times[start],
            "endTimeUnixNano": times[end],
            "attributes": _attributes(attributes),
            "status": {"code": 2, "message": error} if error else {"code": 1},
        }

    spans = [span(trial["case_id"], None, _trial_attributes(trial, trace), trial["reason"])]
    spans += (span("chat", step, _chat_attributes(trial, step, model)) for step in trace.own_steps)
    for call in trace.own_calls:
        if call.result_step is not None:
            call_id = trace.messages[call.result_step]["tool_call_id"]
            attributes = _kind("execute_tool", "TOOL", to_json(call.arguments), call.result)
            attributes |= {"gen_ai.tool.name": call.name, "tool.name": call.name, "gen_ai.tool.call.id": call_id}
            spans.append(span(call.name, call.result_step, attributes, call.result if call.failed else None))
    return spans


def _kind(operation: str, kind: str, given: str | None, returned: str | None) -> dict[str, Any]:
    return {
        "gen_ai.operation.name": operation,
        "openinference.span.kind": kind,
        "input.value": given,
        "output.value": returned,
    }


def _trial_attributes(trial: Mapping[str, Any], trace: Trace) -> dict[str, Any]:
    asked = trace.messages[trace.start - 1].get("content")
    facts = {name: trial[name] for name in ("run", "case_id", "repeat", "outcome", "dataset_digest", "system_version")}
    return {
        **_kind("invoke_agent", "AGENT", asked, trace.replies[-1].text if trace.replies else None),
        "gen_ai.usage.input_tokens": trial["input_tokens"],
        "gen_ai.usage.output_tokens": trial["output_tokens"],
        "gen_ai.evaluation.name": "casemill",
        "gen_ai.evaluation.score.label": trial["outcome"],
        "gen_ai.evaluation.explanation": trial["reason"],
        "metadata": to_json(facts),
        **{f"langfuse.trace.metadata.{name}": value for name, value in facts.items()},
    }


def _chat_attributes(trial: Mapping[str, Any], step: int, model: str | None) -> dict[str, Any]:
    given, answer = trial["messages"][:step], trial["messages"][step]
    return {
        **_kind("chat", "LLM", to_json(wire_messages(given)), to_json(answer)),
        "input.mime_type": "application/json",
        "output.mime_type": "application/json",
        "gen_ai.request.model": model,
        "llm.model_name": model,
        "gen_ai.input.messages": to_json([*map(_genai_message, given)]),
        "gen_ai.output.messages": to_json([_genai_message(answer)]),
        "gen_ai.tool.definitions": to_json([{"type": "function", **tool} for tool in trial["tools"]]),
    }


def _genai_message(message: Mapping[str, Any]) -> dict[str, Any]:
    content, requests = message.get("content"), message.get("tool_calls") or ()
    parts: Sequence[dict[str, Any]]
    if message["role"] == "tool":
        parts = [{"type": "tool_call_response", "id": message.get("tool_call_id"), "response": content}]
    else:
        parts = [{"type": "text", "content": content}] * bool(content) + [
            {"type": "tool_call", "id": request.get("id"), "name": call.name, "arguments": call.arguments}
            for request, call in zip(requests, Trace([message]).calls, strict=True)
        ]
    return {"role": message["role"], "parts": parts}
