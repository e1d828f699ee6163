import gc
import gzip
import json
import os
import signal
from concurrent.futures import wait

import pytest
from benchmarks.exports import WRITERS
from tests.intake.inboxes import HISTORY, assistant, observation, read, script, system, user

from casemill.intake import inbox
from casemill.intake.index import Index
from casemill.intake.sharing import Helpers
from casemill_schemas.params.intake import IntakeParams


def mixed_lines():
    """Traces whose steps lie far apart, among blank, broken and annotating lines."""
    for step in range(2):
        for number in range(60):
            history = HISTORY if step else [user("Rain?")]
            answer = assistant(f"Yes, {number}. 好") if step else HISTORY[1]
            yield json.dumps(observation(f"o{step}", history, answer, step, traceId=f"t{number}"))
            yield ["", '{"broken', json.dumps({"incident_id": f"t{number}", "reviewer": "Ann", "risk": "high"})][
                number % 3
            ]
    yield json.dumps(observation("o", None, None, traceId="silent"))
    yield json.dumps({"incident_id": "silent", "reviewer": "Ann", "risk": "low"})
    yield json.dumps(observation("o", [user("Last")], assistant("Bye"), traceId="z"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.jsonl").write_bytes("\r\n".join(mixed_lines()).encode("utf-8-sig"))
    return tmp_path


@pytest.fixture
def given_away(monkeypatch):
    """Small tasks, and helpers that have started before the first. Holds the future of each task that they get."""
    futures, submit = [], Helpers._submit

    def submit_once_started(self, run, task):
        wait(self._starting)
        futures.append(submit(self, run, task))
        return futures[-1]

    monkeypatch.setattr(inbox, "BYTES_FOR_A_HELPER", 1)
    monkeypatch.setattr(inbox, "_TASK_BYTES", 1500)
    monkeypatch.setattr(Helpers, "_submit", submit_once_started)
    return futures


def everything(folder, cores=1):
    return list(inbox.read_inbox(folder, IntakeParams(), cores))


@pytest.mark.parametrize("size", [1, 333, 5000])
def test_records_keep_their_lines_wherever_a_file_is_cut(folder, monkeypatch, size):
    whole = everything(folder)
    monkeypatch.setattr(inbox, "_TASK_BYTES", size)

    assert everything(folder) == whole
    broken = [number for number, line in enumerate(mixed_lines(), 1) if line == '{"broken']
    assert [each["line"] for each in whole if type(each) is dict] == [*broken, 241]


def test_helpers_read_what_one_process_does(folder, given_away):
    assert everything(folder, cores=2) == everything(folder)
    assert len(given_away) > 10
    assert not any(future.exception() for future in given_away)


def test_the_tasks_of_a_killed_helper_are_read_again(folder, given_away, monkeypatch):
    submit = Helpers._submit

    def submit_and_kill(self, run, task):
        wait(self._starting)
        if given_away:
            return submit(self, run, task)
        (helper,) = self._pool._processes
        os.kill(helper, signal.SIGSTOP)
        future = submit(self, run, task)
        os.kill(helper, signal.SIGKILL)
        return future

    monkeypatch.setattr(Helpers, "_submit", submit_and_kill)

    assert everything(folder, cores=2) == everything(folder)
    assert given_away[0].exception()


def collector_line(separators):
    """A collector writes the spans of concurrent requests as they end."""
    spans = [
        {
            "traceId": f"{trace:032x}",
            "spanId": f"{turn + 1:016x}",
            "startTimeUnixNano": f"{1_780_000_000 + turn}000000000",
            "attributes": [
                {"key": "gen_ai.input.messages", "value": {"stringValue": json.dumps([user(f"Q{trace}.{turn}" * 99)])}},
                {
                    "key": "gen_ai.output.messages",
                    "value": {"stringValue": json.dumps([assistant(f"A{trace}.{turn}")])},
                },
            ],
        }
        for trace, turn in [(1, 0), (2, 0), (2, 1), (3, 0), (1, 1), (3, 1)]
    ]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}, separators=separators).encode() + b"\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_interleaved_spans_find_their_traces(separators, pack):
    found = read(pack(b"\n" + collector_line(separators)))

    answers = [[line for line in script(each) if line.startswith("assistant")] for each in found.incidents]
    assert answers == [[f"assistant: A{trace}.0", f"assistant: A{trace}.1"] for trace in (1, 2, 3)]


@pytest.mark.parametrize(
    "content", [collector_line((",", ":")), {"data": [observation("o1", [user("Q1.0" * 99)], assistant("A"))]}]
)
def test_the_text_of_a_plain_file_is_not_copied_to_the_index(content, monkeypatch):
    stored, add = [], Index.add
    monkeypatch.setattr(Index, "add", lambda self, rows, *place: (stored.append(repr(rows)), add(self, rows, *place)))

    assert "Q1.0" in repr(read(content).incidents)
    assert "Q1.0" not in "".join(stored)


@pytest.mark.parametrize("format", WRITERS)
def test_no_text_waits_for_the_garbage_collector(format):
    def garbage_after(count):
        incidents = [
            {"id": f"i{n}", "messages": [system("S"), user(f"Q{n}"), assistant("A")], "tools": []} for n in range(count)
        ]
        records = [record for incident in incidents for record in WRITERS[format](incident)]
        gc.collect()
        gc.disable()
        try:
            assert len(read(records).incidents) == count
            return gc.collect()
        finally:
            gc.enable()

    assert garbage_after(2) >= garbage_after(40)


def test_a_trace_is_the_same_alone_and_in_a_collectors_batch():
    spans = json.loads(collector_line(None))["resourceSpans"][0]["scopeSpans"][0]["spans"]
    by_trace = [[span for span in spans if span["traceId"] == f"{trace:032x}"] for trace in (1, 2, 3)]

    alone = read([{"resourceSpans": [{"scopeSpans": [{"spans": own}]}]} for own in by_trace])

    assert alone.without_places() == read(collector_line(None)).without_places()


def test_the_scores_in_a_download_stay_with_it_and_are_no_reject_of_their_own():
    score = {"name": "helpful", "value": 0, "source": "EVAL", "dataType": "NUMERIC"}
    steps = {"t1": [observation("o", [user("Hi")], assistant("Yo"))], "silent": []}

    found = read([{"trace": {"id": id, "scores": [score]}, "observations": own} for id, own in steps.items()])

    assert [(each["incident_id"], each["signals"]) for each in found.incidents] == [("t1", ["low_score"])]
    assert ["holds no messages" in reason for reason in found.reasons] == [True]
