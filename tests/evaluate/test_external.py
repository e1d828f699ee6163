import asyncio
import json
import shlex
import sys
import time

import pytest
from mcp import Client
from tests.evaluate.fakes import BOOK, SEAT, booking, question

# It speaks the protocol by hand, as a client in another language would.
COMMAND = """
import json, os, sys, urllib.request
request = json.load(sys.stdin)
params = {"name": "booking_create", "arguments": json.loads(sys.argv[1])}
call = urllib.request.Request(
    os.environ["CASEMILL_MCP_URL"],
    json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode(),
    {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"},
)
failed = json.load(urllib.request.urlopen(call))["result"]["isError"]
print("Sorry." if failed else f"已订 booked at {request['now']}")
"""


def python(script, *arguments):
    return shlex.join([sys.executable, "-X", "utf8", "-c", script, *arguments])


def test_a_command_gets_its_own_trials_tools(project):
    made = project([booking("a"), booking("b", faults=[{"tool": "booking_create", "kind": "denied"}])])

    made.run("r", python(COMMAND, json.dumps(SEAT)))

    found = [made.replay("r", name) for name in "ab"]
    assert [(each["outcome"], each["messages"][-1]["content"]) for each in found] == [
        ("pass", "已订 booked at 2026-12-01T10:00:00+08:00"),
        ("fail", "Sorry."),
    ]


def test_an_http_agent_uses_the_tools_through_the_mcp_client(project, serve):
    seen = {}

    async def work(request):
        async with Client(request["mcp_url"]) as client:
            seen["schema"] = (await client.list_tools()).tools[0].input_schema
            seen["refused"] = (await client.call_tool("booking_create", {"flight": "MU5101"})).is_error
            await client.call_tool("booking_create", SEAT)
        return {"reply": "It is booked.", "usage": {"input_tokens": 7, "output_tokens": 2}}

    server, made = (
        serve((429, "", {"Retry-After": "0"}), lambda request: asyncio.run(work(request))),
        project([booking()]),
    )

    found = made.run("r", server.url).overall

    assert seen == {"schema": BOOK["parameters"], "refused": True}
    assert (found["passed"], found["tokens"], found["recovery"]) == (1, 9, 1)


def test_json_that_is_no_envelope_is_the_reply(project, serve):
    made = project([question()])

    made.run("r", serve({"answer": "yes", "reply": "x"}).url)

    assert json.loads(made.replay("r", "ask")["messages"][-1]["content"]) == {"answer": "yes", "reply": "x"}


@pytest.mark.parametrize(
    ("answer", "cause"), [((500, "yes", {}), "infrastructure"), (lambda _: time.sleep(1), "timeout")]
)
def test_a_failing_service_could_not_run(project, serve, answer, cause):
    assert project([question()]).run("r", serve(answer).url, timeout=0.5).not_passed[0]["cause"] == cause


def test_a_command_that_fails_could_not_run_and_its_arguments_are_not_stored(project):
    summary = project([question()]).run("r", python("print('yes'); raise SystemExit('no licence')", "--key=abc"))

    assert summary.not_passed[0]["reason"] == "the agent exited with status 1: no licence"
    assert "abc" not in summary.record.agent


def test_a_command_that_hangs_is_killed_with_its_children(project, tmp_path):
    late = tmp_path / "late"
    line = shlex.join(["sh", "-c", f"(sleep 0.6; touch {shlex.quote(str(late))}) & wait"])

    summary = project([question()]).run("r", line, timeout=0.1)
    time.sleep(0.7)

    assert (summary.not_passed[0]["cause"], late.exists()) == ("timeout", False)
