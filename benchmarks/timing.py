"""Times commands as a user runs them."""

import os
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil


class Timing(NamedTuple):
    seconds: float
    peak_mb: float  # of the command and its children together
    output: str


def timed(root: Path, *command: str) -> Timing:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    identity = {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", "benchmark"), ("EMAIL", "benchmark@example.com"))
    }
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command,
            cwd=root,
            env=os.environ | identity | {"PATH": path},
            stdout=log,
            stderr=log,
            stdin=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(min(0.2, 0.005 + (time.perf_counter() - began) / 100))
        seconds = time.perf_counter() - began
        log.seek(0)
        output = log.read()
    # Status 1 is a check that failed, which is timed like one that held.
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed:\n{output[-3000:]}")
    return Timing(seconds, peak / 1e6, output)


def _memory(process: psutil.Process) -> int:
    try:
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    except psutil.Error:
        return 0
