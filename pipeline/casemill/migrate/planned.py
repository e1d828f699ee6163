"""Mapped rows with the tools, state and criteria that their eval's plan adds."""

from typing import Any

import polars as pl
from pydantic import ValidationError

from casemill.grading.scripted import expected_calls
from casemill.migrate.feed import Piece
from casemill.migrate.lines import parsed
from casemill.migrate.old_eval import Json, Refused
from casemill.migrate.plan import filled, row_values
from casemill.migrate.shapes import tool_definitions
from casemill.store.cases import case_to_row, row_to_fields
from casemill.store.documents import explain
from casemill_schemas.case import SYNTHETIC_SUCCESS, Case, Fixture
from casemill_schemas.migration import CaseTemplate, EvalPlan

_ACTIONS = ("tool_call", "tool_order", "state", "handoff", "only_expected_writes")
_CASE_FIELDS = CaseTemplate.model_fields.keys() - {"goal"}


def with_plan(piece: Piece, rows: pl.DataFrame) -> pl.DataFrame:
    """A row stays held until the plan gives it what it lacks."""
    if not (plan := piece.old.plan):
        return rows
    flagged = pl.col("triage").is_not_null()
    covered = pl.col("reject").is_null() & pl.col("misfit").is_null() & (flagged | (plan.rows == "all"))
    already_checked = piece.old.checks_tools and (piece.old.tools or plan.available_tools)
    if not (plan.kind == "text" or already_checked or _checks_actions(plan)):
        waits = covered & (flagged | (plan.kind == "task"))
        lack = {"code": "needs_task", "hold": "it is to be a task, but no criterion checks an action"}
        unsaid = waits & pl.col("hold").is_null()
        rows = rows.with_columns(pl.when(unsaid).then(pl.lit(lack[key])).otherwise(key).alias(key) for key in lack)
        covered &= ~waits
    if not (plan.success_criteria or plan.forbidden):
        ungraded = covered & pl.col("ungraded").is_not_null()
        rows = rows.with_columns(
            code=pl.when(ungraded).then(pl.lit("not_carried")).otherwise("code"),
            hold=pl.when(ungraded).then("ungraded").otherwise("hold"),
        )
        covered &= ~ungraded
    chosen = rows.select(covered).to_series()
    pairs = zip(rows.filter(chosen).to_dicts(), piece.table["raw"].filter(chosen.to_arrow()).to_pylist(), strict=True)
    changed = pl.DataFrame([row | _changes(plan, row, parsed(raw) or {}) for row, raw in pairs], schema=rows.schema)
    return pl.concat([rows.filter(~chosen), changed]).sort("row")


def _checks_actions(plan: EvalPlan) -> bool:
    written: list[Any] = [plan.success_criteria, plan.forbidden]
    criteria = [each for section in written for each in (section if isinstance(section, list) else [section])]
    return any(isinstance(criterion, str) or criterion.get("type") in _ACTIONS for criterion in criteria)


def _changes(plan: EvalPlan, row: Json, sample: Json) -> Json:
    try:
        case = _planned_case(plan, Case.model_validate(row_to_fields(row)), sample, row["row"])
    except Refused as refusal:
        return {"code": "plan_misfit", "hold": str(refusal)}
    # As validate gives them to an authored case, so that an export imports to the same slices and groups.
    judged = {each.name for each in (*case.success_criteria, *case.forbidden) if each.type == "tool_call"}
    tools = sorted(judged.union(case.expected.tool_path, (each.tool for each in case.fixtures)))
    said = [each["content"] for each in case.messages if each["role"] == "user"] + case.follow_ups
    facts = {"tools_used": tools, "turns": len(said), "asked": "\n".join(said) if said else row["asked"]}
    return case_to_row(case) | facts | {"code": None, "hold": None}


def _planned_case(plan: EvalPlan, case: Case, sample: Json, row: int) -> Case:
    values = row_values(plan, sample, row, case.goal, sample.get("ideal"))
    added = {name: filled(written, values) for name, written in plan if name in _CASE_FIELDS and written}
    if tools := tool_definitions(added.get("available_tools") or sample.get("tools") or sample.get("functions")):
        added["available_tools"] = tools
    try:
        new = Case.model_validate({"case_id": case.case_id, "messages": case.messages} | added)
    except ValidationError as error:
        raise Refused(f"with its values, {explain(error.errors()[0], Case).rstrip('.')}") from None

    for criterion in (*new.success_criteria, *new.forbidden):
        criterion.fidelity = criterion.fidelity or "approximate"
    if new.success_criteria or new.forbidden:
        case.success_criteria = [each for each in case.success_criteria if plan.keep_grader and each.type != "opaque"]
    for name in added:
        joined = name in ("success_criteria", "fixtures", "slices")
        setattr(case, name, getattr(new, name) + getattr(case, name) if joined else getattr(new, name))
    case.kind = plan.kind or ("task" if case.available_tools or _checks_actions(plan) else "text")
    return _playable(case) if case.kind == "task" else case


def _playable(case: Case) -> Case:
    """An agent needs a user's request, and an answer from each tool that it must call."""
    if [message["role"] for message in case.messages] == ["system"]:
        case.messages = [case.messages[0] | {"role": "user"}]
    expected = dict.fromkeys(name for name, _ in expected_calls(case))
    if unknown := [name for name in expected if name not in {tool.name for tool in case.available_tools}]:
        raise Refused(f"a criterion expects {unknown[0]}, which is not in `available_tools`")
    unanswered = [name for name in expected if name not in {fixture.tool for fixture in case.fixtures}]
    case.fixtures = [
        *case.fixtures,
        *(Fixture(tool=name, returns=SYNTHETIC_SUCCESS, synthetic=True) for name in unanswered),
    ]
    return case
