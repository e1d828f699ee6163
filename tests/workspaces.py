"""Workspaces for tests, and the ways to build them."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from casemill.stages.table import STAGES, run_stage
from casemill.store.workspace import Workspace

REPOSITORY = Path(__file__).resolve().parents[1]


def build(root, stages=STAGES):
    """Runs the stages in this process, without DVC, and returns the dataset's manifest."""
    for name in stages:
        run_stage(Workspace(root), name)
    manifest = root / "data/dataset/manifest.json"
    return json.loads(manifest.read_text()) if manifest.exists() else None


def run(root, *command, status=0, env=None, input=None):
    """Runs casemill, dvc or git as a user would, and checks its exit status."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [str(part) for part in command],
        cwd=root,
        env=os.environ | {"PATH": path} | (env or {}),
        input=input or "",
        capture_output=True,
        encoding="utf-8",
    )
    if status is not None and done.returncode != status:
        sys.stderr.write(done.stdout + done.stderr)
        raise AssertionError(f"{' '.join(map(str, command))} exited with {done.returncode}, not {status}")
    return done


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")
