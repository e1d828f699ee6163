"""A workspace of one size, with the other things that the operations need."""

import csv
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import casemill
from benchmarks.grouping import natural
from benchmarks.migration import write_registry
from benchmarks.workloads import Workload

RUN_OF_MIGRATED = "eval:quiz-0.dev.v0"
AGENTS = """
def agent(turn):
    return "Sorry, I cannot help with that."

def changed(turn):
    return turn.messages[-1]["content"]
"""
_JUDGED = {
    "split": "dev",
    "slices": ["kind:judged"],
    "success_criteria": [{"type": "judge", "claims": ["It is kind."]}],
}
_HELD = {"success_criteria": [{"type": "text", "contains": "sent"}]}
# Each is looked up when it is needed, since operations change the workspace.
_QUERIES = {
    "case": "SELECT min(case_id) FROM cases",
    "last_case": "SELECT max(case_id) FROM cases",
    "pending": "SELECT min(incident_id) FROM incidents WHERE status = 'pending'",
    "promoted": "SELECT min(case_id) FROM cases WHERE source = 'incident'",
    "failed": "SELECT min(case_id) FROM results WHERE run = 'base' AND outcome = 'fail'",
}


class NotApplicable(Exception):
    pass


class Scene:
    """`size` is the number of incidents or migrated cases, and of rows in a registry and a table beside them."""

    def __init__(self, folder: Path, size: int, seed: int, judge_url: str, *, migrated: bool) -> None:
        self.root, self._folder, self._seed = casemill.init(folder / "workspace").root, folder, seed
        write_registry(folder / "registry", size)
        if migrated:
            shutil.copytree(folder / "registry", self.root / "data/legacy/registry")
        else:
            Workload(seed).write(self.root / "data/inbox", size)
        self.size, self._migrated = size, migrated
        self._write_cases()
        rows = [json.dumps({"text": text}) + "\n" for text in natural(size, seed)]
        (folder / "table.jsonl").write_text("".join(rows))
        (folder / "agents.py").write_text(AGENTS)
        slices = [RUN_OF_MIGRATED] if migrated else []
        self._facts = {
            "table": "../table.jsonl",
            "judge": judge_url,
            "slices": slices,
            "selection": " ".join(f"--slice {name}" for name in slices),
        }

    def __getitem__(self, name: str) -> object:
        if self._migrated and name == "table":
            raise NotApplicable("reads no cases")
        if name in self._facts:
            return self._facts[name]
        if (found := casemill.Project(self.root).sql(_QUERIES[name]).item()) is None:
            raise NotApplicable(f"nothing is {name}")
        return found

    def require_incidents(self) -> None:
        if self._migrated:
            raise NotApplicable("no incidents")

    def add_incidents(self) -> None:
        self.require_incidents()
        self._seed += 1
        Workload(self._seed).write(self.root / "data/inbox", 10, f"more-{self._seed}")

    def fill_in(self, sheet: str, **answer: str) -> None:
        """As two reviewers would, in ann.csv and bo.csv."""
        with (self._folder / sheet).open(encoding="utf-8-sig", newline="") as file:
            rows = [row | answer for row in csv.DictReader(file)]
        for name in ("ann.csv", "bo.csv"):
            with (self._folder / name).open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)

    def _write_cases(self) -> None:
        """Some for the judge, and two that are held for personal data."""
        cases = [{"case_id": f"judged-{n}", "goal": f"Cancel order {n}."} | _JUDGED for n in range(40)]
        cases += [{"case_id": f"held-{n}", "goal": f"Write to desk{n}@gmail.com."} | _HELD for n in range(2)]
        documents = (json.dumps(case | {"reviewed_by": "benchmark"}) for case in cases)
        (self.root / "data/cases/authored.yaml").write_text("\n---\n".join(documents))


@contextmanager
def mock_judge() -> Iterator[str]:
    """The URL of a judge on loopback that finds every claim supported."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Judge) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


class _Judge(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": json.dumps({"1": {"span": "", "verdict": "supported"}})}
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"model": "mock", "choices": [{"message": message}]}).encode())
