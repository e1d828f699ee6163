import json

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from tests.evaluate.fakes import booking, books

from casemill import CasemillError
from casemill.intake.inbox import read_inbox
from casemill_schemas.params.intake import IntakeParams


@pytest.fixture
def made(project):
    made = project([booking(faults=[{"tool": "booking_create", "kind": "denied"}])])
    made.run("r", books)
    return made


def test_the_file_reads_back_as_the_same_conversation(made, tmp_path):
    made.traces("r", out=tmp_path / "export/traces.jsonl")

    (bundle,) = read_inbox(tmp_path / "export", IntakeParams())

    user, call, result, reply = bundle.incident["messages"]
    assert (user["content"], reply["content"]) == ("Book MU5101 for P-1.", "Sorry.")
    assert call["tool_calls"][0]["function"]["name"] == "booking_create"
    assert json.loads(result["content"]) == {"error": "Permission denied."}


def test_a_collector_gets_protobuf_with_its_headers(made, serve, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Basic%20YTpi==, x-team=a")
    collector = serve("")

    assert made.traces("r", send=f"{collector.url}/traces") == 1

    root, *children = ExportTraceServiceRequest.FromString(collector.requests[0]).resource_spans[0].scope_spans[0].spans
    assert collector.headers[0]["Authorization"] == "Basic YTpi=="
    assert (len(root.trace_id), len(root.span_id), root.status.code) == (16, 8, 2)
    assert [(span.name, span.status.code) for span in children] == [("chat", 1), ("chat", 1), ("booking_create", 2)]
    for span in children:
        assert span.parent_span_id == root.span_id
        assert root.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
        assert span.end_time_unix_nano <= root.end_time_unix_nano


def test_a_collectors_refusal_is_an_error(made, serve):
    with pytest.raises(CasemillError, match="HTTP 401"):
        made.traces("r", send=serve((401, "", {})).url)
