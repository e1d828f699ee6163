import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from tests.faults.outcomes import COMMANDS
from tests.versions.scenes import add_incidents, copy_scene

from casemill.cli.main import cli

pytestmark = pytest.mark.slow
CHANGES = ("os.rename", "os.remove", "subprocess.Popen")
# KILL_POINTS=1000 tries every one.
KILL_POINTS = int(os.environ.get("KILL_POINTS", "10"))


def states_during(root, arguments, folder):
    """Runs a command, and keeps each state of the disk that a kill between two of its steps would leave."""
    states, seen, watching = [], [], [True]

    def before_a_change(event, _):
        if event in CHANGES and watching and watching.pop():
            files = sorted(path for path in root.parent.rglob("*") if _is_lasting(path.relative_to(root.parent)))
            state = [(path, path.stat().st_mtime_ns) for path in files if path.is_file()]
            if state not in seen:
                seen.append(state)
                states.append(copy_scene(root, folder / str(len(states))))
            watching.append(True)

    sys.addaudithook(before_a_change)
    try:
        with contextlib.chdir(root):
            assert not cli.main(arguments, standalone_mode=False)
    finally:
        watching.clear()
    return states


def _is_lasting(path):
    return not any(
        part in path.as_posix() for part in (".casemill/cache", ".casemill/schemas", ".dvc/tmp", ".git/objects")
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_the_next_command_finishes_or_undoes_whatever_step_came_last(released, tmp_path, command):
    arguments, check = COMMANDS[command]
    add_incidents(released, "tuesday", "sofa", "vase")

    states = states_during(released, arguments, tmp_path / "states")

    assert len(states) > 8
    for root in states[:: -max(1, len(states) // KILL_POINTS)]:
        print("killed at step", root.parent.name, "of", len(states))
        check(root)
    shutil.rmtree(tmp_path / "states")


@pytest.mark.parametrize(
    ("command", "sign"),
    [
        ("build", "dvc.lock"),
        ("archive", ".casemill/unfinished.json"),
        ("release", "data/versions/v2.dvc"),
        ("release", "dvc.lock"),
        ("erase", "data/versions/v1-r1"),
        ("erase", "dvc.lock"),
    ],
)
def test_a_real_kill_of_casemill_and_dvc(released, command, sign):
    """The kill comes as soon as the file `sign` appears."""
    arguments, check = COMMANDS[command]
    add_incidents(released, "tuesday", "sofa", "vase")

    with subprocess.Popen(
        [sys.executable, "-m", "casemill", *arguments], cwd=released, start_new_session=True
    ) as process:
        while not (released / sign).exists():
            assert process.poll() is None
            time.sleep(0.001)
        os.killpg(process.pid, signal.SIGKILL)

    check(released)


@pytest.mark.parametrize("cut_short", [True, False])
def test_dvcs_list_of_busy_paths_does_not_outlast_a_kill(released, cut_short):
    add_incidents(released, "tuesday", "sofa", "vase")
    with subprocess.Popen([sys.executable, "-c", ""]) as unreaped:
        os.waitid(os.P_PID, unreaped.pid, os.WEXITED | os.WNOWAIT)
        busy = json.dumps({"write": {str(released / "params.yaml"): {"pid": unreaped.pid, "cmd": "dvc repro"}}})
        (released / ".dvc/tmp/rwlock").write_text("" if cut_short else busy)
        COMMANDS["build"][1](released)
