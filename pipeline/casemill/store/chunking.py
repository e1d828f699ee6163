"""A stream of items in lists of bounded size."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def in_chunks(
    items: Iterable[Item], size_of: Callable[[Item], int], full_size: int, full_count: float = math.inf
) -> Iterator[list[Item]]:
    """A chunk ends with the item that fills it. None is empty."""
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if size >= full_size or len(chunk) >= full_count:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
