"""Progress for long work, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, unit: str, total: int | None = None) -> Iterable[Item]:
    """Silent for the first two seconds, and sparing where the output is a log."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(items, desc=label, unit=f" {unit}", total=total, delay=2, mininterval=interval, leave=False)
