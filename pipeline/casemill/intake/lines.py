"""The records of a JSON Lines file, all of them or a stretch at a time."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from casemill.intake.pieces import Record
from casemill.intake.unusable import MAX_RECORD_BYTES, too_large


@dataclass
class Lines:
    """Whole lines between two offsets, numbered from 1. Any process can read them, without those before."""

    path: Path
    start: int
    end: int
    count: int = 0  # known once they are read

    def __iter__(self) -> Iterator[Record]:
        # A line that is longer than the buffer is copied twice more.
        with self.path.open("rb", buffering=min(self.end - self.start + 2, 1 << 23)) as file:
            file.seek(self.start)
            self.count = yield from read_lines(file, self.start, self.end)

    def cut(self, size: int) -> Iterator["Lines"]:
        start = self.start
        with self.path.open("rb", buffering=1 << 16) as file:
            while start < self.end:
                file.seek(start + size)
                end = min(start + size + _skip_line(file), self.end)
                yield Lines(self.path, start, end)
                start = end


def read_lines(file: IO[bytes], offset: int, end: float = math.inf) -> Generator[Record, None, int]:
    """Returns the number of lines."""
    line = 0
    while offset < end and (data := file.readline(MAX_RECORD_BYTES + 1)):
        line += 1
        if len(data) > MAX_RECORD_BYTES:
            offset += 0 if data.endswith(b"\n") else _skip_line(file)
            yield Record(line, too_large())
        elif data.startswith(b"{"):
            yield Record(line, data, offset)
        # Files that were joined with `cat` carry their byte-order marks along.
        elif text := data.removeprefix("\ufeff".encode()).strip():
            yield Record(line, text)
        offset += len(data)
    return line


def _skip_line(file: IO[bytes]) -> int:
    """Returns the number of bytes."""
    size = 0
    while data := file.readline(1 << 16):
        size += len(data)
        if data.endswith(b"\n"):
            break
    return size
