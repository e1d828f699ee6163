"""A chunk of old rows to cases, holds and rejects."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import orjson
import polars as pl
import pyarrow as pa

from casemill.migrate import plan, triage
from casemill.migrate.feed import Piece
from casemill.migrate.old_eval import Json, OldEval, Refused
from casemill.store.canonical import to_json
from casemill.store.cases import case_to_row, row_to_fields
from casemill.store.tables import dtypes
from casemill_schemas.case import Case
from casemill_schemas.tables import CANDIDATES

_QUERY = files(__package__).joinpath("mapping.sql").read_text("utf-8")
_UNQUOTED = r"CREATE MACRO unquoted(j) AS CASE WHEN contains(j, '\') THEN j::JSON ->> '$' ELSE (j::VARCHAR)[2:-2] END"
_BLANK = case_to_row(Case(case_id="-", goal="-")) | {"links": [], "metadata": "{}"}
_TYPES = dtypes(CANDIDATES)


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"enable_external_access": False, "threads": 1})
    connection.execute(_UNQUOTED)
    return connection


def map_chunk(
    connection: duckdb.DuckDBPyConnection, chunk: list[Piece], relative: Callable[[Path], str]
) -> pl.DataFrame:
    """The columns of a candidate for each row, and `row`, `triage`, `weakness`, `reject`, `code` and `hold`."""
    lines = pa.concat_tables(piece.table for piece in chunk)
    piece_of = pa.array(np.repeat(np.arange(len(chunk), dtype=np.int32), [len(piece.table) for piece in chunk]))
    settings = pa.Table.from_pylist([_settings(piece.old) for piece in chunk])
    inputs = {name: lines[name] for name in ("text", "criteria")} | {
        name: pa.DictionaryArray.from_arrays(piece_of, settings[name].combine_chunks())
        for name in settings.column_names
    }
    connection.register("lines", pa.table(inputs))
    mapped = connection.sql(_QUERY, params=triage.PATTERNS).pl()
    shared = pl.DataFrame(
        [_shared(piece.old) | {"file": relative(piece.path)} for piece in chunk],
        schema_overrides={"slices": _TYPES["slices"], "unusable": pl.String},
    )
    rows = (
        pl.DataFrame(lines.drop_columns(["raw", "text", "criteria"])).hstack(mapped).hstack(shared[pl.Series(piece_of)])
    )
    rows = _decided(_respelt(_identified(rows)))
    parts, start = [], 0
    for piece in chunk if any(piece.old.plan for piece in chunk) else ():
        part = rows.slice(start, len(piece.table))
        parts.append(_planned(piece, part) if piece.old.plan else part)
        start += len(piece.table)
    return pl.concat(parts) if parts else rows


def _settings(old: OldEval) -> dict[str, str]:
    """What the query needs to know of an eval. The ideal goes between the two halves of its criterion."""
    criterion = {"type": "legacy", "grader": old.grader, "fidelity": old.fidelity, "ideal": None}
    before, after = to_json([criterion | ({"ignore_case": True} if old.ignore_case else {})]).split('"ideal":null,')
    return {
        "grader": old.grader or "",
        "before_ideal": before,
        "after_ideal": after,
        "text_role": old.text_role,
        "few_shot": to_json(old.few_shot)[1:-1],
    }


def _shared(old: OldEval) -> Json:
    """The columns that all rows of an eval have in common."""
    fixtures = [{"tool": tool["name"], "returns": {"ok": True}, "synthetic": True} for tool in old.tools]
    return {
        "eval": old.name,
        "slices": [f"eval:{old.name}", *(f"eval_set:{name}" for name in old.sets)],
        "kind": "task" if old.checks_tools else "text",
        "available_tools": to_json(old.tools),
        "fixtures": to_json(fixtures),
        "unusable": old.problem,
    }


def _identified(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.with_columns(
        case_id=pl.format("{}.{}", "eval", "row"),
        origins=pl.format("eval:{}#{}", "eval", "row").reshape((-1, 1)).arr.to_list(),
    )
    blank = {"tools_used": []} | _BLANK
    return rows.with_columns(
        pl.lit(blank.get(name), kind).alias(name) for name, kind in _TYPES.items() if name not in rows.columns
    )


def _respelt(rows: pl.DataFrame) -> pl.DataFrame:
    """DuckDB writes control characters in upper-case hex, and the rest of casemill in lower-case."""
    for name in ("messages", "success_criteria"):
        odd = (rows[name].str.contains(r"\u00", literal=True) & rows["problem"].is_null()).arg_true()
        if len(odd):
            rows = rows.with_columns(rows[name].scatter(odd, [to_json(orjson.loads(each)) for each in rows[name][odd]]))
    return rows


def _decided(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that no grader and no plan can make sense of is rejected; one that a plan could mend is held."""
    is_task = pl.col("triage").is_not_null() & (pl.col("kind") == "text")
    why_task = pl.col("triage").replace_strict(triage.REASONS, return_dtype=pl.String) + ", so it must become a task"
    unread = pl.when(pl.col("misfit").is_null()).then(
        pl.concat_str("ungraded", "problem", separator=", and ", ignore_nulls=True)
    )
    reject = pl.coalesce("unusable", "refusal", pl.when(pl.col("problem").is_not_null()).then(unread))
    return rows.with_columns(
        reject=reject,
        code=pl.when(pl.col("misfit").is_not_null())
        .then(pl.lit("plan_misfit"))
        .when(is_task)
        .then(pl.lit("needs_task"))
        .when(pl.col("ungraded").is_not_null())
        .then(pl.lit("not_carried")),
        hold=pl.coalesce("misfit", pl.when(is_task).then(why_task), "ungraded"),
    )


def _planned(piece: Piece, rows: pl.DataFrame) -> pl.DataFrame:
    assert piece.old.plan
    changed = [
        row | _with_plan(piece.old, row, text)
        for row, text in zip(rows.iter_rows(named=True), piece.table["raw"].to_pylist(), strict=True)
    ]
    return pl.DataFrame(changed, schema=rows.schema)


def _with_plan(old: OldEval, row: Json, text: str) -> dict[str, Any]:
    """The columns that the eval's plan changes."""
    wanted = old.plan
    assert wanted
    if row["reject"] or row["misfit"] or (wanted.rows == "flagged" and not row["triage"]):
        return {}
    if (row["triage"] or wanted.kind == "task") and not (
        wanted.kind == "text" or old.checks_tools or plan.checks_actions(wanted)
    ):
        return (
            {}
            if row["triage"]
            else {"code": "needs_task", "hold": "it is to be a task, but no criterion checks an action"}
        )
    if row["ungraded"] and not (wanted.success_criteria or wanted.forbidden):
        return {"code": "not_carried", "hold": row["ungraded"]}
    try:
        case = plan.planned_case(wanted, row_to_fields(row), orjson.loads(text), row["row"])
    except Refused as refusal:
        return {"code": "plan_misfit", "hold": str(refusal)}
    tools = sorted({each.name for each in case.success_criteria if each.type == "tool_call" and each.least})
    turns = sum(message["role"] == "user" for message in case.messages) or row["turns"]
    return case_to_row(case) | {"tools_used": tools, "turns": turns, "code": None, "hold": None}
