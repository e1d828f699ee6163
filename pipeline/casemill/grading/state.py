"""Paths into a trial's state, such as `events[0].start`."""

import re
from typing import Any

MISSING: Any = object()
_PART = re.compile(r"\[(-?\d+)\]|([^.\[\]]+)")


def _parts(path: str) -> list[str | int]:
    return [int(index) if index else key for index, key in _PART.findall(path)]


def read_path(state: Any, path: str) -> Any:
    for part in _parts(path):
        state = _child(state, part)
    return state


def write_path(state: Any, path: str, value: Any) -> bool:
    """Objects on the way are created. False where the path runs into something else."""
    *parents, last = _parts(path) or [path]
    for part in parents:
        state = state.setdefault(part, {}) if isinstance(state, dict) and isinstance(part, str) else _child(state, part)
    if (isinstance(state, dict) and isinstance(last, str)) or _child(state, last) is not MISSING:
        state[last] = value
        return True
    return False


def _child(value: Any, part: str | int) -> Any:
    if isinstance(part, int):
        return value[part] if isinstance(value, list) and -len(value) <= part < len(value) else MISSING
    return value.get(part, MISSING) if isinstance(value, dict) else MISSING
