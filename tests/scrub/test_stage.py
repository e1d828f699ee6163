import json
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from tests.scrub.scrubbing import archive, records, set_params, stage, write_inbox
from tests.workspaces import write_lines

from casemill.scrub import jobs, pending, workers
from casemill.scrub.detect.detector import Detector
from casemill.stages import scrub as scrub_stage
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace


@pytest.fixture
def scrubbed_jobs(monkeypatch):
    done, run_jobs = [], jobs.run_jobs
    monkeypatch.setattr(jobs, "run_jobs", lambda settings, some: done.extend(some) or run_jobs(settings, some))
    return done


def test_archiving_leaves_nothing_to_do_with_or_without_the_cache(empty):
    write_inbox(empty, 3)
    with (empty / "data/inbox/export.jsonl").open("a") as file:
        file.write("{not json\n")
    (empty / "data/inbox/sheet.csv").write_text(
        "incident_id,reviewer,must_contain\ninc-1,owner,Zorbu\nlater,owner,hi\n"
    )
    kinds = sorted(row.kind for row in stage(empty))

    archive(empty)
    warm = stage(empty)
    set_params(empty, scrub={"deny": ["order"]})

    assert kinds == ["annotation"] * 2 + ["incident"] * 3 + ["reject"]
    assert warm == stage(empty) == []


@pytest.mark.parametrize("is_archived", [False, True])
def test_only_new_incidents_are_scrubbed_even_if_lines_move(empty, scrubbed_jobs, is_archived):
    write_inbox(empty, 5)
    stage(empty)
    if is_archived:
        archive(empty)
    export = empty / "data/inbox/export.jsonl"
    export.write_text('{"id": "a-new", "input": "hi", "output": "hello"}\n' + export.read_text())
    scrubbed_jobs.clear()

    lines = [record["line"] for record in records(stage(empty))]

    assert (len(scrubbed_jobs), lines) == (1, [1] if is_archived else [1, 2, 3, 4, 5, 6])


def test_the_cache_keeps_no_raw_text_and_forgets_what_left_the_inbox(empty):
    write_inbox(empty, 5)
    stage(empty)
    write_inbox(empty, 2)
    stage(empty)

    with closing(sqlite3.connect(Workspace(empty).cache / "scrub.sqlite")) as cache:
        assert cache.execute("SELECT count(*) FROM entries").fetchall() == [(2,)]
    outside = [path for path in empty.rglob("*") if path.is_file() and "inbox" not in path.parts]
    assert not [path for path in outside if b"Zorbu" in path.read_bytes()]


def test_a_damaged_cache_is_made_anew(empty):
    write_inbox(empty, 2)
    before = stage(empty)
    (Workspace(empty).cache / "scrub.sqlite").write_bytes(b"not a database" * 100)

    assert stage(empty) == before


def test_an_annotation_may_name_an_alias_of_an_archived_incident(empty):
    write_lines(
        empty / "data/inbox/export.jsonl", [{"id": "inc-1", "ticket_id": "T-7", "input": "a@corp.io", "output": "ok"}]
    )
    stage(empty)
    archive(empty)
    (empty / "data/inbox/export.jsonl").unlink()
    (empty / "data/inbox/sheet.csv").write_text("incident_id,reviewer,must_contain\nT-7,owner,b@corp.io\n")

    (late,) = records(stage(empty))

    assert late["must_contain"] == late["unlinked"] == ["anon2@masked.example.com"]


def test_an_erased_incident_is_not_imported_again(empty, monkeypatch):
    write_inbox(empty, 2)
    (empty / "data/inbox/sheet.csv").write_text("incident_id,reviewer,must_contain\ninc-1,owner,order\n")
    monkeypatch.setattr(scrub_stage, "erased_ids", lambda _: frozenset({"inc-1"}))

    rows = stage(empty)

    assert [(row.kind, row.incident_id) for row in rows] == [("incident", "inc-0"), ("reject", None), ("reject", None)]
    assert "erased" in rows[1].record


def test_an_error_in_the_detector_stops_its_record_alone(empty, monkeypatch):
    scan = Detector.scan

    def failing(self, texts):
        if any("order 1," in text for text in texts):
            raise RuntimeError(texts)
        return scan(self, texts)

    monkeypatch.setattr(Detector, "scan", failing)
    set_params(empty, scrub={"allow": ["a detector of its own"]})
    write_inbox(empty, 3)

    rows = stage(empty)

    assert [row.kind for row in rows] == ["incident", "reject", "incident"]
    assert json.loads(rows[1].record)["reason"].startswith("scrubbing failed with RuntimeError,")


def test_an_error_names_no_file_that_identifies_someone(empty):
    (empty / "data/inbox/jo@corp.io.pdf").write_bytes(b"%PDF-1.4")

    with pytest.raises(CasemillError, match="the file of 8 bytes") as error:
        stage(empty)

    assert "corp.io" not in str(error.value)


def batch_bytes(root):
    for path in Workspace(root).cache.glob("*"):
        path.unlink()
    stage(root)
    return Workspace(root).table("scrub", "batch").read_bytes()


def kill_once_under_way(monkeypatch, victim):
    """Kills a worker when the third chunk is finished, with others in flight."""
    finish, finished = pending._finish, []

    def killing(*arguments):
        finished.append(arguments)
        if len(finished) == 3:
            os.kill(victim(), signal.SIGKILL)
        return finish(*arguments)

    monkeypatch.setattr(pending, "_finish", killing)
    return finished


@pytest.fixture
def alone(empty, monkeypatch):
    """The batch that one process makes of an inbox of many chunks."""
    monkeypatch.setattr(pending, "CHUNK_BYTES", 5_000)
    monkeypatch.setattr(workers, "WORTH_A_POOL", 0)
    write_inbox(empty, 200)
    set_params(empty, workers={"count": 1})
    return batch_bytes(empty)


@pytest.mark.slow
def test_local_workers_make_the_same_batch_also_when_one_is_killed(empty, alone, monkeypatch):
    set_params(empty, workers={"count": 3})
    finished = kill_once_under_way(monkeypatch, lambda: multiprocessing.active_children()[0].pid)

    assert batch_bytes(empty) == alone
    assert len(finished) > 10


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on loopback, and the processes of its two workers."""
    pytest.importorskip("distributed")
    address_file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", str(address_file)]
    worker = ["worker", *shared, "--no-nanny", "--nthreads", "2", "--local-directory", str(tmp_path)]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command], stderr=subprocess.DEVNULL)
        for command in (["scheduler", *shared, "--port", "0"], worker, worker)
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(address_file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_makes_the_same_batch_also_when_a_worker_is_killed(empty, alone, cluster, monkeypatch):
    address, (first, second) = cluster
    set_params(empty, workers={"scheduler": address})
    assert batch_bytes(empty) == alone

    kill_once_under_way(monkeypatch, lambda: first.pid)
    assert batch_bytes(empty) == alone
    assert first.wait(10) == -signal.SIGKILL

    second.kill()
    monkeypatch.undo()
    monkeypatch.setattr("casemill.scrub.cluster.PATIENCE", 3)
    with pytest.raises(CasemillError, match="no worker"):
        batch_bytes(empty)
