"""Model calls that the next one repeats whole. Comparing bytes finds them, so that they need never be parsed."""

from typing import Any

from msgspec import Raw

from casemill.intake.traces.span import Span


def runs_of_repeats(calls: list[Span]) -> list[list[Span]]:
    """The calls in runs, of which the last says all that the others do."""
    runs: list[list[Span]] = []
    earlier, tail, is_retry = b"", 0, False
    for span in calls:
        payload = _bytes(span.input)
        last = runs[-1][-1] if runs else None
        is_alike = last and last.agent == span.agent and not last.error and not is_retry
        if is_alike and (tail := _tail_after_insertion(earlier, payload, tail)):
            runs[-1].append(span)
        else:
            runs.append([span])
        earlier, is_retry = payload, payload == earlier
    return runs


def _bytes(payload: Any) -> bytes:
    return bytes(payload) if type(payload) is Raw else payload.encode() if type(payload) is str else b""


def _tail_after_insertion(earlier: bytes, later: bytes, guess: int) -> int:
    """If `later` is `earlier` with items added to the end of one array: the length of what follows them. Else 0."""
    if not 0 < len(earlier) < len(later):
        return 0
    if guess and _is_inserted(earlier, later, len(earlier) - guess):
        return guess
    at = _shared_length(earlier, later)
    return len(earlier) - at if _is_inserted(earlier, later, at) else 0


def _is_inserted(earlier: bytes, later: bytes, at: int) -> bool:
    view = memoryview(earlier)
    is_array_end = earlier[at - 1 : at + 1] == b"}]" and later[at : at + 1] == b","
    return is_array_end and later.startswith(view[:at]) and later.endswith(view[at:])


def _shared_length(earlier: bytes, later: bytes) -> int:
    view = memoryview(earlier)
    low, high = 0, len(earlier)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if later.startswith(view[low:middle], low) else (low, middle - 1)
    return low
