"""The tables that cross stage borders."""

from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import pandera.polars as pa
import polars as pl

from casemill_schemas.case import JSON_FIELDS, Case

TEXTS = pl.List(pl.String)


def _column_of(name: str, annotation: Any) -> pa.Column:
    """Scalars and lists of strings are native; other nested fields are canonical JSON text."""
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    kind, nullable = options[0], type(None) in options
    if get_origin(kind) is Literal:
        return pa.Column(pl.String, pa.Check.isin(get_args(kind)), nullable=nullable)
    if name in JSON_FIELDS:
        return pa.Column(pl.String)
    return pa.Column(TEXTS if get_origin(kind) is list else {str: pl.String, bool: pl.Boolean}[kind], nullable=nullable)


def _text(*choices: str, nullable: bool = False, unique: bool = False) -> pa.Column:
    return pa.Column(pl.String, pa.Check.isin(choices) if choices else None, nullable=nullable, unique=unique)


def _table(name: str, **columns: pa.Column) -> pa.DataFrameSchema:
    return pa.DataFrameSchema(columns, name=name, strict=True)


_CASE = {name: _column_of(name, field.annotation) for name, field in Case.model_fields.items()}

# What dedupe, tag and split need to know of a case or an incident without parsing its messages.
_FACTS = {
    "asked": _text(),  # the user's messages, a line each; with none, the last message
    "turns": pa.Column(pl.Int64),  # user turns
    "tools_used": pa.Column(TEXTS),  # judged or mocked by a case, called in an incident
    "metadata": _text(),  # a JSON object
    "links": pa.Column(TEXTS),  # session:ID, ticket:ID, curator:WORD
    "occurred_at": _text(nullable=True),
    "reviewed_at": _text(nullable=True),
    "file": _text(),
    "line": pa.Column(pl.Int64, nullable=True),
}
_STATUS = _text("pending", "promoted", "held", "rejected")

CANDIDATES = _table("candidates", **_CASE, **_FACTS, eval=_text(nullable=True))
CASES = _table("cases", **_CASE | {"split": _text("dev", "holdout"), "group_id": _text()})

INCIDENTS = _table(
    "incidents",
    incident_id=_text(unique=True),
    format=_text(),
    messages=_text(),
    tools=_text(),
    tool_call_count=pa.Column(pl.Int64),
    status=_STATUS,
    reason=_text(nullable=True),
    signals=pa.Column(TEXTS),
    risk=_text(nullable=True),
    failure_layer=_text(nullable=True),
    behaviours=pa.Column(TEXTS),
    slices=pa.Column(TEXTS),  # as reviewers gave them
    **_FACTS,
    record=_text(),  # the incident's other keys, as JSON
)
ANNOTATIONS = _table(
    "annotations",
    incident_id=_text(),
    reviewer=_text(nullable=True),
    decision=_text("promote", "reject", nullable=True),
    risk=_text("low", "medium", "high", nullable=True),
    expected_outcome=_text(nullable=True),
    waiting=pa.Column(pl.Boolean),  # its incident has not arrived
    file=_text(),
    line=pa.Column(pl.Int64, nullable=True),
    record=_text(),  # the whole annotation, as JSON
)
HELD = _table(
    "held", case_id=_text(unique=True), stage=_text(), code=_text(), reason=_text(), eval=_text(nullable=True)
)
REJECTS = _table("rejects", file=_text(), line=pa.Column(pl.Int64, nullable=True), stage=_text(), reason=_text())
DUPLICATES = _table("duplicates", case_id=_text(unique=True), duplicate_of=_text())

# Written by split: one row for each case to freeze, with the fields that stages after validate decide.
PLACEMENTS = _table(
    "placements",
    case_id=_text(unique=True),
    origins=pa.Column(TEXTS),
    behaviours=pa.Column(TEXTS),
    risk=_text("low", "medium", "high", nullable=True),
    slices=pa.Column(TEXTS),
    suite=_text("golden", "regression", "challenge"),
    smoke=pa.Column(pl.Boolean),
    split=_text("dev", "holdout"),
    group_id=_text(),
)
# Written by freeze: where each incident ended up.
OUTCOMES = _table("outcomes", incident_id=_text(unique=True), status=_STATUS, reason=_text(nullable=True))
