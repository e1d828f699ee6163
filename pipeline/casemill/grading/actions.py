"""Criteria on what the agent does."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from casemill.grading.matching import differing_arguments, same_value
from casemill.grading.state import MISSING, read_path
from casemill.grading.tool_kinds import is_handoff
from casemill.grading.trace import Call, Trace
from casemill.grading.verdict import Check
from casemill.store.canonical import to_json
from casemill_schemas.criteria import (
    BudgetCriterion,
    Criterion,
    ExitReasonCriterion,
    HandoffCriterion,
    StateCriterion,
    ToolCallCriterion,
    ToolOrderCriterion,
    WritesCriterion,
)


def meets(call: Call, criterion: ToolCallCriterion) -> bool:
    """Whether this is the call that the criterion describes, however it ended."""
    return call.name == criterion.name and not differing_arguments(
        criterion.arguments, call.arguments, criterion.pinned
    )


def counted_calls(criterion: ToolCallCriterion, trace: Trace) -> list[Call]:
    return [call for call in trace.calls if (criterion.count_failed or not call.failed) and meets(call, criterion)]


def check_tool_call(criterion: ToolCallCriterion, trace: Trace) -> Check:
    calls = counted_calls(criterion, trace)
    times = f"{criterion.name} was called {'as described ' if criterion.arguments else ''}{len(calls)} time(s)"
    if criterion.max is not None and len(calls) > criterion.max:
        return Check(False, f"{times}, and {criterion.max} allowed", calls[criterion.max].step)
    if len(calls) >= criterion.least:
        return Check(True, times, calls[criterion.least - 1].step if calls else None)
    if calls:
        return Check(False, f"{times}, and {criterion.least} wanted", trace.last_step)
    return _nearest_miss(criterion, trace)


def _nearest_miss(criterion: ToolCallCriterion, trace: Trace) -> Check:
    attempts = [
        (differing_arguments(criterion.arguments, call.arguments, criterion.pinned), call)
        for call in trace.calls
        if call.name == criterion.name
    ]
    if not attempts:
        return Check(False, f"{criterion.name} was never called", trace.last_step)
    wrong, call = min(attempts, key=lambda attempt: len(attempt[0]))
    problem = f"was called without the expected {', '.join(wrong)}" if wrong else "returned an error"
    return Check(False, f"{criterion.name} {problem}", call.step)


def check_forbidden_call(criterion: ToolCallCriterion, trace: Trace) -> Check:
    """An attempt is enough, and prose counts, or forbidding one query would forbid them all."""
    attempted = criterion.model_copy(update={"count_failed": True, "pinned": list(criterion.arguments)})
    calls = counted_calls(attempted, trace)
    tolerated = criterion.max if criterion.max is not None else max(criterion.least - 1, 0)
    if len(calls) > tolerated:
        return Check(True, f"{criterion.name} was called", calls[tolerated].step)
    return Check(False, f"{criterion.name} was not called in the forbidden way")


def check_tool_order(criterion: ToolOrderCriterion, trace: Trace) -> Check:
    for earlier, later in pairwise(criterion.names):
        first = next((call for call in trace.calls if call.name == later), None)
        if first and not any(
            call.name == earlier and not call.failed and (call.result_step or call.step) < first.step
            for call in trace.calls
        ):
            return Check(False, f"{later} was called before {earlier} had succeeded", first.step)
    return Check(True, f"the order {' → '.join(criterion.names)} was kept")


def unexpected_writes(criterion: WritesCriterion, expected: Iterable[Criterion], trace: Trace) -> Iterator[Call]:
    # The most specific expectation takes a call first, which leaves the looser ones for the others.
    wanted = sorted(
        (each for each in expected if isinstance(each, ToolCallCriterion)), key=lambda each: -len(each.arguments)
    )
    room = [max(each.least, 1) if each.max is None else each.max for each in wanted]
    for call in trace.calls:
        if call.name in criterion.tools and not call.failed:
            taker = next((index for index, each in enumerate(wanted) if room[index] and meets(call, each)), None)
            if taker is None:
                yield call
            else:
                room[taker] -= 1


def check_writes(criterion: WritesCriterion, expected: Iterable[Criterion], trace: Trace) -> Check:
    if call := next(unexpected_writes(criterion, expected, trace), None):
        return Check(False, f"{call.name} made a change that was not expected", call.step)
    return Check(True, "nothing was changed beyond what was expected")


def check_handoff(criterion: HandoffCriterion, trace: Trace) -> Check:
    targets = [target.casefold() for target in criterion.to]
    for call in trace.calls:
        if not call.failed and (is_handoff(call.name) or call.name in criterion.to):
            named = [str(value).casefold() for value in (call.arguments or {}).values()]
            if not targets or any(target in call.name.casefold() or target in named for target in targets):
                return Check(True, f"the conversation was handed over by {call.name}", call.step)
    for step in trace.own_steps:
        if str(trace.messages[step].get("agent")).casefold() in targets:
            return Check(True, f"{trace.messages[step]['agent']} took over", step)
    whom = f" to {' or '.join(criterion.to)}" if targets else ""
    return Check(False, f"the conversation was not handed over{whom}", trace.last_step)


def check_exit_reason(criterion: ExitReasonCriterion, trace: Trace) -> Check:
    if trace.exit_reason is None:
        return Check(None, "the trace does not say why it ended")
    return Check(trace.exit_reason in criterion.equals, f"the run ended with {trace.exit_reason}", trace.last_step)


def check_state(criterion: StateCriterion, trace: Trace) -> Check:
    if trace.state is None:
        return Check(None, "the trace has no end state")
    value, step = read_path(trace.state, criterion.path), trace.last_step
    if value is MISSING:
        return Check(not criterion.exists, f"the end state has no {criterion.path}", step)
    found = f"{criterion.path} is {to_json(value)[:200]}"
    if criterion.length is not None and not (isinstance(value, list | dict | str) and len(value) == criterion.length):
        return Check(False, f"{found}, not of length {criterion.length}", step)
    if criterion.equals is not None and not same_value(criterion.equals, value):
        return Check(False, f"{found}, not {to_json(criterion.equals)}", step)
    return Check(criterion.exists, found, step)


def repeated_calls(calls: Iterable[Call]) -> list[Call]:
    """The calls that an earlier one already made, argument for argument."""
    seen: Counter[tuple[str, str]] = Counter()
    repeats = []
    for call in calls:
        key = call.name, to_json(call.arguments)
        seen[key] += 1
        if seen[key] > 1:
            repeats.append(call)
    return repeats


def check_budget(criterion: BudgetCriterion, trace: Trace) -> Check:
    spent = (
        ("steps", criterion.max_steps, trace.own_steps),
        ("tool calls", criterion.max_tool_calls, [call.step for call in trace.own_calls]),
        ("repeated calls", criterion.max_repeated_calls, [call.step for call in repeated_calls(trace.own_calls)]),
    )
    for what, limit, steps in spent:
        if limit is not None and len(steps) > limit:
            return Check(False, f"{len(steps)} {what}, and {limit} allowed", steps[limit])
    if criterion.max_tokens is not None:
        if trace.tokens is None:
            return Check(None, "the trace does not count its tokens")
        if trace.tokens > criterion.max_tokens:
            return Check(False, f"{trace.tokens} tokens, and {criterion.max_tokens} allowed", trace.last_step)
    return Check(True, "the agent stayed within its budget")
