"""The rows of all old evals, in chunks of bounded size, as the SQL mapping reads them."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa

from casemill.migrate import plan, shapes
from casemill.migrate.lines import BLOCK_BYTES, Lines, parsed, read_lines
from casemill.migrate.old_eval import OldEval, Refused
from casemill.store.canonical import to_json
from casemill.store.chunking import in_chunks

# A row grows by its judge's prompt, its few-shot messages and its plan.
_SHAPED_ROWS = 2_000
_PLAN_BYTES = 4_000
_WORK = ("text", "criteria", "refusal", "ungraded", "misfit")


class Piece(NamedTuple):
    """Consecutive rows of one file."""

    old: OldEval
    path: Path
    table: pa.Table  # row, line, raw (the row as written), and the columns of _WORK


def chunks(evals: list[OldEval]) -> Iterator[list[Piece]]:
    """Small files share a chunk, because each query has a fixed cost."""
    return in_chunks((piece for old in evals for piece in pieces(old)), _mapped_bytes, BLOCK_BYTES // 2)


def _mapped_bytes(piece: Piece) -> int:
    size: int = piece.table.select(_WORK[:2]).nbytes
    return size + len(piece.table) * _added_bytes(piece.old)


def _added_bytes(old: OldEval) -> int:
    return len(to_json([old.few_shot, old.tools])) + (_PLAN_BYTES if old.plan else 0)


def pieces(old: OldEval) -> Iterator[Piece]:
    shaped = not old.problem and (old.shape is not None or plan.reshapes(old.plan))
    step = _SHAPED_ROWS if shaped else max(BLOCK_BYTES // _added_bytes(old), 1)
    row = 0
    for path, lines in _lines(old):
        for start in range(0, len(lines.texts), step):
            raw, numbers = lines.texts[start : start + step], lines.numbers[start : start + step]
            work = dict.fromkeys(_WORK, pa.nulls(len(raw), pa.large_string())) | {"text": raw}
            if shaped:
                done = [_shape(old, text, number) for number, text in enumerate(raw.to_pylist(), row)]
                work = {name: pa.array([each.get(name) for each in done], pa.large_string()) for name in _WORK}
            yield Piece(
                old, path, pa.table({"row": np.arange(row, row + len(raw)), "line": numbers, "raw": raw} | work)
            )
            row += len(raw)


def _lines(old: OldEval) -> Iterator[tuple[Path, Lines]]:
    for path in old.data:
        yield from ((path, lines) for lines in read_lines(path))
    for path, group in groupby(old.rows, lambda row: row.path):
        texts, numbers = zip(*((orjson.dumps(row.sample), row.line) for row in group), strict=True)
        yield path, Lines(pa.array(texts, pa.large_string()), pa.array(numbers, pa.int64()))


def _shape(old: OldEval, text: str | None, row: int) -> dict[str, Any]:
    if not isinstance(sample := parsed(text), dict):
        return {"text": text, "refusal": text and "it is not a JSON object on one line"}
    try:
        shaped = (old.shape or shapes.plain)(old, sample, row)
    except Refused as refusal:
        return {"text": text, "refusal": str(refusal)}
    try:
        shaped = plan.reshaped(old.plan, shaped, sample, row) if old.plan else shaped
    except Refused as refusal:
        return {"text": text, "misfit": str(refusal)}
    line = sample | {"input": shaped.input, "ideal": shaped.ideal}
    if old.has_tools:
        line["tools"] = [{}]  # enough for triage
    criteria = None if shaped.criteria is None else to_json(shaped.criteria)
    return {"text": orjson.dumps(line), "criteria": criteria, "ungraded": shaped.ungraded}
