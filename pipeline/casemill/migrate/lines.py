"""JSONL files as Arrow arrays of lines, with no Python object for each."""

import codecs
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa

from casemill.store.errors import CasemillError

BLOCK_BYTES = 16 << 20


class Lines(NamedTuple):
    texts: pa.Array  # null where a line is not UTF-8
    numbers: pa.Array


def read_lines(path: Path) -> Iterator[Lines]:
    """The lines that are not blank, block by block. As upstream, a lone CR ends a line too."""
    first = 1
    for block in _blocks(path):
        content = np.frombuffer(block, np.uint8)
        offsets = np.concatenate([[0], np.flatnonzero(content == ord("\n")) + 1])
        texts = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(block))
        try:
            texts.validate(full=not block.isascii())
        except pa.ArrowInvalid:
            texts = pa.array([_decoded(line) for line in texts.view(pa.large_binary()).to_pylist()], pa.large_string())
        filled = np.ones(len(texts), bool)
        for index in np.flatnonzero(content[offsets[:-1]] <= ord(" ")):
            filled[index] = bool(block[offsets[index] : offsets[index + 1]].strip())
        yield Lines(texts if filled.all() else texts.filter(filled), pa.array(np.flatnonzero(filled) + first))
        first += len(texts)


def read_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and JSON value, which is None if it has none."""
    for texts, numbers in read_lines(path):
        yield from zip(numbers.to_pylist(), map(parsed, texts.to_pylist()), strict=True)


def read_objects(path: Path) -> Iterator[tuple[int | None, Any]]:
    """As `read_values`, but a `.json` file may also be one value, or an array of them."""
    if path.suffix.lower() == ".json":
        whole = parsed(b"".join(block[: block.rfind(b"\n") + 1] for block in _blocks(path)))
        if whole is not None:
            return ((None, value) for value in (whole if isinstance(whole, list) else [whole]))
    return read_values(path)


def parsed(text: str | bytes | None) -> Any:
    try:
        return orjson.loads(text or "")
    except orjson.JSONDecodeError:
        return None


def is_lfs_pointer(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(30).startswith(b"version https://git-lfs")


def _blocks(path: Path) -> Iterator[bytes]:
    """Each holds whole lines that end in LF, and may go on with the start of the next."""
    try:
        with pa.input_stream(path) as stream:
            start = stream.read(4)
            reads = iter(lambda: stream.read(BLOCK_BYTES), b"")
            # PowerShell's redirection writes UTF-16.
            if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                start, reads = b"", map(str.encode, codecs.iterdecode(chain([start], reads), "utf-16", "replace"))
            rest = start.removeprefix(codecs.BOM_UTF8)
            for more in reads:
                # A CR at the very end may be half of a CRLF, so it waits for the next block.
                block, waiting = (rest + more[:-1], b"\r") if more.endswith(b"\r") else (rest + more, b"")
                block = _with_lf(block)
                rest = block[block.rfind(b"\n") + 1 :] + waiting
                yield block
            if rest:
                yield _with_lf(rest) + b"\n"
    except OSError as error:
        raise CasemillError(f"{path} cannot be read ({error}). Restore the file, or remove it.") from None


def _with_lf(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _decoded(line: bytes) -> str | None:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return None
