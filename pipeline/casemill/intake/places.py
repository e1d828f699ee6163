"""A part's JSON as places in its file, so that the inbox need not be copied to be read again."""

from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from msgspec import Raw

from casemill.intake.parsing import encode
from casemill.intake.pieces import Record

Segment = bytes | tuple[int, int]
"""Some JSON text, or its offset and size in the file."""

_OPEN_FILES = 64


def segments_of(value: Any, record: Record) -> list[Segment]:
    """`value` is that of a part of this record."""
    data, offset = record.value, record.offset
    if value is data and type(data) is bytes:
        # Without its line end, so that the last line of a file equals a copy of it.
        size = len(data) - data.endswith(b"\n") - data.endswith(b"\r\n")
        return [data[:size] if offset is None else (offset, size)]
    if type(value) is not tuple and type(value) is not Raw:
        return [encode(value)]
    chunks = value if type(value) is tuple else (value,)
    return [b"".join(chunks)] if offset is None else _located(chunks, data, offset)


def _located(chunks: tuple[bytes | Raw, ...], data: bytes, offset: int) -> list[Segment]:
    found: list[bytes | list[int]] = []
    place: list[int] | None = None
    base = _address(data)
    for chunk in chunks:
        if place and data.startswith(chunk, place[1]):
            place[1] += len(chunk)
        elif type(chunk) is Raw and 0 <= (start := _address(chunk) - base) < len(data):
            found.append(place := [start, start + len(chunk)])
        else:
            found.append(bytes(chunk))
            place = None
    return [each if isinstance(each, bytes) else (offset + each[0], each[1] - each[0]) for each in found]


def _address(view: Any) -> int:
    """A `Raw` is a view into the record that was skimmed. Searching for it instead would take quadratic time."""
    import numpy as np

    return np.frombuffer(view, np.uint8).__array_interface__["data"][0]


class Files(ExitStack):
    """Reads segments, with few files open."""

    def __init__(self, paths: dict[int, Path]) -> None:
        super().__init__()
        self._paths = paths
        self._open: dict[int, IO[bytes]] = {}

    def read(self, file: int, segments: list[Segment]) -> bytes:
        return b"".join([each if isinstance(each, bytes) else self._read(file, *each) for each in segments])

    def _read(self, number: int, offset: int, size: int) -> bytes:
        if not (file := self._open.get(number)):
            if len(self._open) >= _OPEN_FILES:
                self.close()
                self._open.clear()
            file = self._open[number] = self.enter_context(self._paths[number].open("rb", buffering=0))
        file.seek(offset)
        return file.read(size)
