import resource
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from tests.faults.outcomes import COMMANDS, check_build
from tests.versions.scenes import add_incidents
from tests.workspaces import run

from casemill import Project
from casemill.store import dvc

pytestmark = pytest.mark.slow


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


def test_dvc_is_stopped_when_the_disk_stays_full(empty, monkeypatch):
    monkeypatch.setattr(dvc, "_FULL_DISK_SECONDS", 0.01)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))

    with pytest.raises(OSError, match="No space left"):
        Project(empty).build()
