import os
import sys

import pytest
from tests.versions.scenes import ASKED, add_incidents, cases, holders, incident
from tests.workspaces import build, run

from casemill import Project
from casemill.scrub import jobs
from casemill.store.workspace import Workspace
from casemill.versions.archive import RawFile, purgeable


def inbox(root):
    return sorted(path.name for path in (root / "data/inbox").rglob("[!.]*"))


def test_a_script_with_no_main_guard_runs_once_though_workers_start(new):
    add_incidents(new, "export", "kettle")
    (new / "script.py").write_text(
        "import casemill, casemill.scrub.workers as workers\n"
        "workers.WORTH_A_POOL, workers.cores = 0, lambda: 2\n"
        "print('began', flush=True)\n"
        "print(casemill.Project().archive().counts['incidents'])\n"
    )

    assert run(new, sys.executable, "script.py").stdout == "began\n1\n"


def test_the_dataset_is_the_same_after_a_purge_and_no_raw_text_is_left(new):
    add_incidents(new, "export", incident("kettle", input=f"{ASKED['kettle']}, write to kim.ode@postbox.net"), "lamp")
    (new / "data/inbox/export.jsonl").rename(new / "data/inbox/moved.jsonl")
    before = build(new)

    done = Project(new).archive(purge=True)

    assert done.counts == {"incidents": 2, "annotations": 2, "rejects": 0}
    assert inbox(new) == []
    assert build(new)["digest"] == before["digest"]
    assert sorted(cases(new)) == ["kettle", "lamp"]
    assert holders(new, "kim.ode@") == []


def test_archiving_twice_stores_nothing_more(new):
    add_incidents(new, "export", "kettle")
    first = Project(new).archive()

    assert Project(new).archive().batch is None
    assert [path.stem for path in (new / "data/archive").glob("*.dvc")] == [first.batch]


def test_a_file_that_changes_while_the_user_is_asked_is_kept(new):
    add_incidents(new, "export", "kettle")
    export = new / "data/inbox/export.jsonl"

    def edit_keeping_size_and_time(_):
        status = export.stat()
        export.write_text(export.read_text().replace("copper", "silver"))
        os.utime(export, ns=(status.st_atime_ns, status.st_mtime_ns))
        add_incidents(new, "late", "lamp", reviewed=False)

    done = Project(new).archive(purge=True, confirm=edit_keeping_size_and_time)

    assert inbox(new) == ["export.jsonl", "late.jsonl"]
    assert done.kept == ("data/inbox/export.jsonl", "data/inbox/late.jsonl")


def test_a_purge_says_which_files_have_rejected_records(new):
    add_incidents(new, "export", "kettle")
    with (new / "data/inbox/export.jsonl").open("a") as file:
        file.write('{"id": "cut", "input": "the line ends he\n')
    shown = []

    Project(new).archive(purge=True, confirm=shown.extend)

    assert shown == [RawFile("data/inbox/export.csv", 0), RawFile("data/inbox/export.jsonl", 1)]


def test_a_file_with_a_record_that_could_not_be_scrubbed_is_kept(new, monkeypatch):
    add_incidents(new, "export", "kettle", reviewed=False)
    monkeypatch.setattr(jobs, "run_jobs", lambda _, some: [jobs.Failure("RecursionError")] * len(some))

    assert Project(new).archive(purge=True).kept == ("data/inbox/export.jsonl",)


def test_files_are_purgeable_only_while_their_batch_is_on_the_branch(new):
    add_incidents(new, "export", "kettle", reviewed=False)
    assert purgeable(Workspace(new)) == []
    batch = Project(new).archive().batch
    assert purgeable(Workspace(new)) == [new / "data/inbox/export.jsonl"]

    (new / f"data/archive/{batch}.dvc").unlink()

    assert purgeable(Workspace(new)) == []


@pytest.mark.slow
def test_the_command_deletes_nothing_without_a_yes(new):
    add_incidents(new, "export", "kettle", reviewed=False)

    refused = run(new, "casemill", "archive", "--purge", status=2)
    assert "data/inbox/export.jsonl" in refused.stdout
    assert inbox(new) == ["export.jsonl"]

    run(new, "casemill", "archive", "--purge", input="y\n")
    assert inbox(new) == []
