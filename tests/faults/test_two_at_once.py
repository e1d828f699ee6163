import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.versions.scenes import add_incidents, failures, git_status
from tests.workspaces import run

from casemill import Project
from casemill.store import lock
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace


def test_a_command_refuses_when_another_holds_on_too_long(empty, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0.1)
    with (
        lock.locked(Workspace(empty)),
        ThreadPoolExecutor() as other,
        pytest.raises(CasemillError, match="still at work"),
    ):
        other.submit(Project(empty).archive).result()


def test_a_child_that_outlives_a_killed_command_keeps_the_lock(empty, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0.1)
    script = """
import os, pathlib, subprocess
from casemill.store import lock, workspace
with lock.locked(workspace.Workspace(pathlib.Path.cwd())):
    subprocess.Popen(["cat"], pass_fds=lock.lock_descriptors())
    os._exit(0)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=empty, stdin=subprocess.PIPE) as killed:
        assert killed.wait() == 0
        with pytest.raises(CasemillError, match="still at work"):
            Project(empty).verify()


@pytest.mark.slow
def test_of_two_releases_under_one_name_one_waits_and_is_refused(released):
    add_incidents(released, "tuesday", "sofa")

    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: run(released, "casemill", "release", "v2", status=None), range(2)))

    first, second = sorted(both, key=lambda done: done.returncode)
    assert (first.returncode, second.returncode) == (0, 2)
    assert "Waiting for another" in second.stderr
    assert "already used" in second.stderr
    assert (failures(released), git_status(released)) == ([], "")
