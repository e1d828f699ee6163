"""A case and a trace to verdicts."""

from collections.abc import Callable
from typing import Any

from casemill.grading import actions, replies
from casemill.grading.trace import Trace
from casemill.grading.verdict import Check, Outcome, Verdict
from casemill_schemas.case import Case
from casemill_schemas.criteria import Criterion, JudgeCriterion, ToolCallCriterion, WritesCriterion
from casemill_schemas.legacy_criteria import LegacyCriterion, OpaqueCriterion

Judge = Callable[[JudgeCriterion], Check]


def _check_legacy(criterion: LegacyCriterion, trace: Trace) -> Check:
    from casemill.grading.legacy import grade_legacy

    return Check(*grade_legacy(criterion, trace), trace.replies[0].step if trace.replies else trace.last_step)


def _check_no_personal_data(_: object, trace: Trace) -> Check:
    from casemill.grading.personal import check_no_personal_data

    return check_no_personal_data(trace)


def _check_opaque(criterion: OpaqueCriterion, _: Trace) -> Check:
    return Check(None, f"the old {criterion.grader} grader was not carried over")


CHECKS: dict[str, Callable[[Any, Trace], Check]] = {
    "text": replies.check_text,
    "reply": replies.check_reply,
    "number": replies.check_number,
    "json_schema": replies.check_json_schema,
    "citations": replies.check_citations,
    "no_personal_data": _check_no_personal_data,
    "tool_call": actions.check_tool_call,
    "tool_order": actions.check_tool_order,
    "handoff": actions.check_handoff,
    "exit_reason": actions.check_exit_reason,
    "state": actions.check_state,
    "budget": actions.check_budget,
    "legacy": _check_legacy,
    "opaque": _check_opaque,
}


def grade(case: Case, trace: Trace, judge: Judge | None = None) -> list[Verdict]:
    """One verdict for each criterion. `judge` supplies a model's answers, which are fetched elsewhere."""

    def check(criterion: Criterion, forbidden: bool) -> Check:
        if isinstance(criterion, JudgeCriterion):
            return judge(criterion) if judge else Check(None, "only a judge can decide this")
        if isinstance(criterion, WritesCriterion):
            return actions.check_writes(criterion, case.success_criteria, trace)
        if isinstance(criterion, ToolCallCriterion) and forbidden:
            return actions.check_forbidden_call(criterion, trace)
        return CHECKS[criterion.type](criterion, trace)

    verdicts = []
    for section in ("success_criteria", "forbidden"):
        forbidden = section == "forbidden"
        for position, criterion in enumerate(getattr(case, section)):
            holds, reason, step = check(criterion, forbidden)
            outcome: Outcome = "could_not_run" if holds is None else "pass" if holds != forbidden else "fail"
            reason += ", which is forbidden" if forbidden and holds else ""
            verdicts.append(Verdict(section, position, criterion.type, outcome, reason, step))
    return verdicts
