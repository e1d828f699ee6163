"""A chunk of old rows to cases, holds and rejects."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import accumulate
from pathlib import Path

import duckdb
import numpy as np
import orjson
import polars as pl
import pyarrow as pa

from casemill.migrate import triage
from casemill.migrate.feed import Piece
from casemill.migrate.lines import parsed
from casemill.migrate.old_eval import Json, OldEval
from casemill.migrate.planned import with_plan
from casemill.migrate.stored import with_blanks
from casemill.store.canonical import to_json
from casemill_schemas.case import SYNTHETIC_SUCCESS
from casemill_schemas.tables import TEXTS

_QUERY, _MACROS = (files(__package__).joinpath(name).read_text("utf-8") for name in ("mapping.sql", "macros.sql"))
_VERDICTS = "success_criteria, problem, triage, answer, weakness"


def map_chunk(chunk: list[Piece], relative: Callable[[Path], str], *, whole: bool) -> pl.DataFrame:
    """For each row: `eval`, `row`, `triage`, `weakness`, `reject`, `code`, `hold` and, if `whole`, its candidate."""
    whole = whole or any(piece.old.plan or piece.old.recordings for piece in chunk)
    lines = pa.concat_tables(piece.table for piece in chunk)
    piece_of = pa.array(np.repeat(np.arange(len(chunk), dtype=np.int32), [len(piece.table) for piece in chunk]))
    shared = pl.DataFrame(
        [_shared(piece.old) | {"file": relative(piece.path)} for piece in chunk],
        schema_overrides={"slices": TEXTS, "tools_used": TEXTS, "unusable": pl.String},
    )
    rows = pl.DataFrame(lines.drop_columns(["raw", "text", "criteria"]))
    rows = rows.hstack(_triaged(_query(chunk, lines, piece_of, "*" if whole else _VERDICTS), lines["text"]))
    rows = _decided(rows.hstack((shared if whole else shared["eval", "kind", "unusable"])[pl.Series(piece_of)]))
    if not whole:
        return rows
    rows = _respelt(_identified(rows))
    if not any(piece.old.plan for piece in chunk):
        return rows
    rows = with_blanks(rows)
    starts = accumulate((len(piece.table) for piece in chunk), initial=0)
    return pl.concat(with_plan(piece, rows.slice(next(starts), len(piece.table))) for piece in chunk)


def _query(chunk: list[Piece], lines: pa.Table, piece_of: pa.Array, columns: str) -> pl.DataFrame:
    settings = pa.RecordBatch.from_pylist([_settings(piece.old) for piece in chunk])
    inputs = {name: pa.DictionaryArray.from_arrays(piece_of, settings[name]) for name in settings.column_names}
    connection = _database().cursor()
    connection.register("lines", pa.table(inputs | {name: lines[name] for name in ("text", "criteria")}))
    # Larger batches are copied again and again as they grow.
    return connection.sql(f"SELECT {columns} FROM ({_QUERY})").pl(batch_size=2048).rechunk()


@cache
def _database() -> duckdb.DuckDBPyConnection:
    # Chunks are mapped side by side, so each query needs one thread.
    database = duckdb.connect(config={"enable_external_access": False, "threads": 1})
    database.execute(_MACROS)
    return database


def _triaged(rows: pl.DataFrame, texts: pa.ChunkedArray) -> pl.DataFrame:
    suspects = (triage.may_be_tasks(rows["answer"]) & rows["problem"].is_null() & rows["triage"].is_null()).arg_true()
    pairs = zip(rows["answer"][suspects], (texts[row].as_py() for row in suspects), strict=True)
    reasons = [triage.by_wording(answer, (parsed(text) or {}).get("input", "")) for answer, text in pairs]
    return rows.with_columns(rows["triage"].scatter(suspects, pl.Series(reasons, dtype=pl.String))).drop("answer")


def _settings(old: OldEval) -> dict[str, str]:
    """What the query needs to know of an eval. The ideal goes between the two halves of its criterion."""
    criterion = {"type": "legacy", "grader": old.grader, "fidelity": old.fidelity, "ideal": None}
    before, after = to_json([criterion | ({"ignore_case": True} if old.ignore_case else {})]).split('"ideal":null,')
    return {
        "grader": old.grader or "",
        "before_ideal": before,
        "after_ideal": after,
        "text_role": old.text_role,
        "few_shot": to_json({"input": old.few_shot}) if old.few_shot else "",
    }


def _shared(old: OldEval) -> Json:
    """The columns that all rows of an eval have in common."""
    fixtures = [{"tool": tool["name"], "returns": SYNTHETIC_SUCCESS, "synthetic": True} for tool in old.tools]
    return {
        "eval": old.name,
        "slices": [f"eval:{old.name}", *(f"eval_set:{name}" for name in old.sets)],
        "kind": "task" if old.checks_tools and old.tools else "text",
        "available_tools": to_json(old.tools),
        "fixtures": to_json(fixtures),
        "tools_used": sorted(tool["name"] for tool in old.tools),
        "unusable": old.problem,
    }


def _identified(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        case_id=pl.format("{}.{}", "eval", "row"),
        origins=pl.format("eval:{}#{}", "eval", "row").reshape((-1, 1)).arr.to_list(),
    )


def _respelt(rows: pl.DataFrame) -> pl.DataFrame:
    """DuckDB writes control characters in upper-case hex, and the rest of casemill in lower-case."""
    for name in ("messages", "success_criteria"):
        odd = (rows[name].str.contains(r"\u00", literal=True) & rows["problem"].is_null()).arg_true()
        if len(odd):
            rows = rows.with_columns(rows[name].scatter(odd, [to_json(orjson.loads(each)) for each in rows[name][odd]]))
    return rows


def _decided(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that cannot be read is rejected. One that waits for its plan is held."""
    fits = pl.col("misfit").is_null()
    unread = pl.coalesce(pl.col("ungraded") + ", and " + pl.col("problem"), "problem")
    why = pl.col("triage").replace_strict(triage.REASONS, return_dtype=pl.String)
    holds = {
        "plan_misfit": pl.col("misfit"),
        "needs_task": pl.when(pl.col("kind") == "text").then(why + ", so it must become a task"),
        "not_carried": pl.col("ungraded"),
    }
    return rows.with_columns(
        reject=pl.coalesce("unusable", "refusal", pl.when(fits).then(unread)),
        code=pl.coalesce(pl.when(reason.is_not_null()).then(pl.lit(code)) for code, reason in holds.items()),
        hold=pl.coalesce(holds.values()),
    )
