import os
import resource
import subprocess
import sys

import pytest
from tests.faults.outcomes import COMMANDS, check_build
from tests.versions.scenes import add_incidents
from tests.workspaces import run

pytestmark = pytest.mark.slow
FILLS_AS_DVC_OPENS_A_DATABASE = """
import os, resource, sys
stages = []

def watch(event, arguments):
    if event == "subprocess.Popen" and "casemill stage scrub" in str(arguments):
        stages.append(arguments)
    if event == "sqlite3.connect" and stages and "links" in str(arguments[0]):
        for process in (os.getpid(), os.getppid()):
            resource.prlimit(process, resource.RLIMIT_FSIZE, (30_000, 30_000))

sys.addaudithook(watch)
"""


@pytest.mark.parametrize("room", [0, 30_000])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_write_that_fails_is_explained_and_loses_nothing(released, command, room):
    arguments, check = COMMANDS[command]
    add_incidents(released, "tuesday", "sofa", "vase")

    done = subprocess.run(
        [sys.executable, "-B", "-m", "casemill", *arguments],
        cwd=released,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )

    assert done.returncode == 2, done.stderr
    assert "Traceback" not in done.stderr
    check(released)


def test_a_build_mends_a_dvc_lock_that_was_cut_short(released):
    add_incidents(released, "tuesday", "sofa", "vase")
    (released / "dvc.lock").write_text(
        "schema: '2.0'\nstages:\n  scrub:\n    cmd: casemill stage scrub\n    deps:\n    - pa"
    )

    assert "dvc.lock is broken" in run(released, "casemill", "build").stderr
    check_build(released)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it sets another process's limit")
def test_dvc_is_stopped_when_it_retries_for_ever(released, tmp_path):
    add_incidents(released, "tuesday", "sofa", "vase")
    (tmp_path / "sitecustomize.py").write_text(FILLS_AS_DVC_OPENS_A_DATABASE)
    path = os.pathsep.join([str(tmp_path), *sys.path])

    done = run(released, "timeout", "60", "casemill", "build", status=2, env={"PYTHONPATH": path})

    assert done.stderr.endswith("Error: File too large.\n")
    check_build(released)
