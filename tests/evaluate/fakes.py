"""Small datasets, and a scripted server on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl

import casemill
from casemill.store.canonical import fingerprint
from casemill.store.cases import case_to_row
from casemill.store.tables import dtypes, write_table
from casemill_schemas.case import Case
from casemill_schemas.tables import CASES

BOOK = {
    "name": "booking_create",
    "parameters": {
        "type": "object",
        "properties": {"flight": {"type": "string"}, "passenger_id": {"type": "string"}},
        "required": ["flight", "passenger_id"],
    },
}
SEAT = {"flight": "MU5101", "passenger_id": "P-1"}


def booking(case_id="book", **fields):
    return {
        "case_id": case_id,
        "goal": "Book MU5101 for P-1.",
        "available_tools": [BOOK, {"name": "booking_get"}, {"name": "booking_cancel"}],
        "seed_data": {"now": "2026-12-01T10:00:00+08:00", "bookings": []},
        "fixtures": [{"tool": "booking_create", "returns": {"id": "B1", "seat": "3A"}, "append_to": "bookings"}],
        "success_criteria": [
            {"type": "tool_call", "name": "booking_create", "arguments": SEAT},
            {"type": "state", "path": "bookings", "length": 1},
            {"type": "text", "contains": "booked"},
        ],
    } | fields


def question(case_id="ask", **fields):
    return {"case_id": case_id, "goal": "Say yes.", "success_criteria": [{"type": "text", "contains": "yes"}]} | fields


def books(turn):
    return "Sorry." if turn.call("booking_create", SEAT).is_error else "It is booked."


def fails_on(*case_ids):
    return lambda turn: "no" if turn.case_id in case_ids else "yes"


def project_with(root, cases, gate="", tools=""):
    """A workspace whose dataset is written directly, with no build."""
    rows = [case_to_row(Case.model_validate({"split": "dev", "group_id": each["case_id"]} | each)) for each in cases]
    write_table(root / "data/dataset/cases.parquet", pl.DataFrame(rows, schema=dtypes(CASES)))
    (root / "data/dataset/manifest.json").write_text(json.dumps({"format_version": 1, "digest": fingerprint(rows)}))
    for name, text in {"dvc.yaml": "", "data/gate.yaml": gate, "data/tools.yaml": tools}.items():
        (root / name).write_text(text)
    return casemill.Project(root)


def completion(content=None, calls=(), model="m-1", finish_reason="stop"):
    requests = [{"id": "x", "type": "function", "function": {"name": n, "arguments": a}} for n, a in calls]
    message = {"role": "assistant", "content": content, "tool_calls": requests or None}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return {"model": model, "choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


class Server(ThreadingHTTPServer):
    """Answers with the items of `script` in turn, and with the last from then on.

    An item is a body, a tuple of status, body and headers, or a function from the request's body to either.
    """

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.headers = list(script), [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(request) if "json" in self.headers["Content-Type"] else request
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        script = self.server.script
        item = script.pop(0) if len(script) > 1 else script[0]
        item = item(request) if callable(item) else item
        status, body, headers = item if isinstance(item, tuple) else (200, item, {})
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(payload), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass
