"""One writer at a time in a workspace."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

# Stages that a command starts through DVC work under that command's lock.
INHERITED_LOCK = "CASEMILL_LOCKED_WORKSPACE"
WAIT_SECONDS = 60

_held: ContextVar[tuple[tuple[Path, int], ...]] = ContextVar("held", default=())


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Re-entrant within a thread. The system frees it when its holder dies."""
    if os.environ.get(INHERITED_LOCK) == str(workspace.root) or workspace.root in dict(_held.get()):
        yield
        return

    from filelock import FileLock, Timeout

    workspace.local.mkdir(exist_ok=True)
    descriptors: list[int] = []
    lock = FileLock(workspace.local / "lock", on_acquired=descriptors.append)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another casemill command in this workspace…", file=sys.stderr)
            lock.acquire(timeout=WAIT_SECONDS)
    except Timeout:
        raise CasemillError("Another casemill command is still at work here. Try again when it ends.") from None
    token = _held.set((*_held.get(), (workspace.root, descriptors[-1])))
    try:
        yield
    finally:
        _held.reset(token)
        lock.release()


def lock_descriptors() -> list[int]:
    """A child that inherits these keeps the workspace locked if it outlives a killed casemill."""
    return [descriptor for _, descriptor in _held.get()] if os.name == "posix" else []
