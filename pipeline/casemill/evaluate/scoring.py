"""From a trial's verdicts to its outcome and its measures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from casemill.evaluate.turn import Conversation
from casemill.grading.tool_kinds import writes
from casemill.grading.trace import Call, Trace
from casemill.grading.verdict import Outcome, Verdict, overall
from casemill.store.canonical import to_json
from casemill_schemas.case import Case
from casemill_schemas.criteria import ToolCallCriterion
from casemill_schemas.tools import Tools

_CONSTRAINTS = ("only_expected_writes", "tool_order", "no_personal_data", "budget")


class Ending(NamedTuple):
    outcome: Outcome
    cause: str | None = None  # why it could not run
    reason: str | None = None
    failed_step: int | None = None


def is_constraint(verdict: Verdict) -> bool:
    return verdict.section == "forbidden" or verdict.type in _CONSTRAINTS


def _is_final(verdict: Verdict) -> bool:
    """Whether nothing that the agent might have done next could undo this failure."""
    return is_constraint(verdict) and verdict.type not in ("state", "judge", "exit_reason", "json_schema", "legacy")


def ending(verdicts: Sequence[Verdict], trace: Trace, conversation: Conversation, known: Tools) -> Ending:
    failures = sorted((each for each in verdicts if each.outcome == "fail"), key=lambda each: each.step or 0)
    unanswered = [trace.own_calls[position] for position in conversation.unanswered]
    # Up to the first call that nothing answered, the agent met the world that the case describes.
    sound_until = unanswered[0].step if unanswered else trace.last_step
    certain = [each for each in failures if _is_final(each) and (each.step or 0) <= sound_until]
    if certain:
        return _failed(failures if not (unanswered or conversation.failure) else certain)
    if conversation.failure:
        return Ending("could_not_run", conversation.failure.cause, str(conversation.failure), trace.last_step)

    ran_out = trace.exit_reason == "max_steps" and not any(each.type == "exit_reason" for each in verdicts)
    # A write that only the mock refused would have happened in production, so passing proves nothing.
    if blamed := [call for call in unanswered if failures or ran_out or writes(call.name, known)]:
        reason = f"nothing answered {blamed[0].name}({to_json(blamed[0].arguments)})"
        return Ending("could_not_run", "missing_fixture", reason, blamed[0].step)
    if ran_out:
        reason = f"the agent was still at work after {conversation.max_steps} steps in one turn"
        return Ending("fail", None, reason, trace.last_step)
    if failures:
        return _failed(failures)
    if overall(verdicts) == "pass":
        return Ending("pass")
    undecided = next((each for each in verdicts if each.outcome == "could_not_run"), None)
    if undecided is None:
        return Ending("could_not_run", "criterion", "the case has no criteria")
    return Ending("could_not_run", "judge" if undecided.type == "judge" else "criterion", undecided.reason)


def _failed(failures: Sequence[Verdict]) -> Ending:
    return Ending("fail", None, "; ".join(each.reason for each in failures), failures[0].step)


def measures(case: Case, trace: Trace, verdicts: Sequence[Verdict], outcome: Outcome, known: Tools) -> dict[str, Any]:
    criteria = [each for each in case.success_criteria if isinstance(each, ToolCallCriterion)]
    expected = {*case.expected.tool_path, *(each.name for each in criteria if each.least)}
    constraints = overall(filter(is_constraint, verdicts))
    errors = sum(call.failed for call in trace.own_calls)
    graded = outcome != "could_not_run"
    useful = {*expected, *(each.name for each in criteria), *(each.tool for each in case.fixtures)}
    return {
        "constraints_kept": constraints == "pass" if graded and constraints != "could_not_run" else None,
        "tool_choice": len(expected & {call.name for call in trace.calls}) / len(expected) if expected else None,
        "needless_calls": _needless(trace.own_calls, useful, known),
        "recovered": outcome == "pass" if errors and graded else None,
        "steps": len(trace.own_steps),
        "tool_calls": len(trace.own_calls),
        "tool_errors": errors,
    }


def _needless(calls: Sequence[Call], useful: set[str], known: Tools) -> int:
    """Calls of a tool that the case has no use for, and repeats of a call that succeeded since the last change."""
    done: set[tuple[str, str]] = set()
    count = 0
    for call in calls:
        key = call.name, to_json(call.arguments)
        count += call.name not in useful or key in done
        if writes(call.name, known):
            done = set()
        if not call.failed:
            done.add(key)
    return count
