"""Calls to the DVC that is installed beside casemill."""

import os
import subprocess
import sys
import sysconfig

from casemill.store.errors import CasemillError
from casemill.store.lock import INHERITED_LOCK
from casemill.store.workspace import Workspace


def dvc(workspace: Workspace, *arguments: str, show: bool = False) -> str:
    """What the command printed, or with `show`, let it print to standard error. Hold the lock while it writes."""
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
        "DVC_NO_ANALYTICS": "1",
        INHERITED_LOCK: str(workspace.root),
    }
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *arguments],
        cwd=workspace.root,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=2 if show else subprocess.PIPE,
        stderr=None if show else subprocess.PIPE,
        encoding="utf-8",
    )
    if done.returncode:
        cause = "see above." if show else done.stderr.strip()
        raise CasemillError(f"`dvc {arguments[0]}` failed: {cause}")
    return done.stdout or ""
