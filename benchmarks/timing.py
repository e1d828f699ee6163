"""Times commands as a user runs them."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

LONGEST_SECONDS = 1200
_GIT_USER = {
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "user.name",
    "GIT_CONFIG_VALUE_0": "benchmark",
    "GIT_CONFIG_KEY_1": "user.email",
    "GIT_CONFIG_VALUE_1": "benchmark@example.com",
}


class Timing(NamedTuple):
    seconds: float
    peak_mb: float  # of the command and its children together
    output: str


class Failed(Exception):
    pass


def timed(root: Path, *command: str, may_refuse: bool = False, until: str | None = None) -> Timing:
    """With `may_refuse`, exit status 1 is an answer, such as a blocked gate. A server is stopped at `until`."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    with tempfile.NamedTemporaryFile() as log:
        began, peak, ready = time.perf_counter(), 0, False
        process = psutil.Popen(
            command,
            cwd=root,
            env=os.environ | _GIT_USER | {"PATH": path},
            stdout=log,
            stderr=log,
            stdin=subprocess.DEVNULL,
        )
        while (seconds := time.perf_counter() - began) < LONGEST_SECONDS and process.poll() is None and not ready:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in _family(process)))
            time.sleep(min(0.2, 0.005 + seconds / 100))
            ready = until is not None and until.encode() in Path(log.name).read_bytes()
        if process.poll() is None:
            _stop(process)
        output = Path(log.name).read_text(encoding="utf-8", errors="replace")
    # A crash also exits with 1.
    refused = may_refuse and process.returncode == 1 and "Traceback" not in output
    if process.returncode and not (refused or ready):
        raise Failed(f"{shlex.join(command)} ended with {process.returncode} after {seconds:.0f} s:\n{output[-3000:]}")
    return Timing(seconds, peak / 1e6, output)


def _family(process: psutil.Popen) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def _stop(process: psutil.Popen) -> None:
    for each in _family(process):
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()
