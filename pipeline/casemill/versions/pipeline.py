"""The stages that these commands run, handed down from the layer that knows them, and a place to run them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from casemill.store.journal import remove
from casemill.store.workspace import Workspace


class Pipeline(NamedTuple):
    scrub: Callable[[Workspace], object]
    build_pinned: Callable[[Workspace], object]
    """Every stage up to freeze, in a workspace that `pins.lay_out` made."""


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    """An empty folder on the workspace's disk. Hold the lock."""
    folder = workspace.cache / "scratch"
    remove(folder)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        remove(folder)
