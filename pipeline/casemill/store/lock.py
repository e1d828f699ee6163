"""One writer at a time in a workspace."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

# Stages that a command starts through DVC work under that command's lock.
INHERITED_LOCK = "CASEMILL_LOCKED_WORKSPACE"
WAIT_SECONDS = 60


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Re-entrant within a thread. The system frees it when its holder dies."""
    if os.environ.get(INHERITED_LOCK) == str(workspace.root):
        yield
        return

    from filelock import FileLock, Timeout

    workspace.local.mkdir(exist_ok=True)
    lock = FileLock(workspace.local / "lock", is_singleton=True)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another casemill command in this workspace…", file=sys.stderr)
            lock.acquire(timeout=WAIT_SECONDS)
    except Timeout:
        raise CasemillError("Another casemill command is still at work here. Try again when it ends.") from None
    try:
        yield
    finally:
        lock.release()
