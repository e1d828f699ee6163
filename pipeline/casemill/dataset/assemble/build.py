"""The case that an incident and its review describe."""

from typing import NamedTuple

from casemill.dataset.assemble import turns
from casemill.dataset.assemble.criteria import forbidden_criteria, success_criteria, tolerated
from casemill.dataset.assemble.fixtures import fixtures_for
from casemill.dataset.assemble.hold import Hold
from casemill.dataset.assemble.reviews import states_criteria
from casemill.grading.actions import counted_calls, meets, unexpected_writes
from casemill.grading.grade import grade
from casemill.grading.replies import check_text
from casemill.grading.tool_kinds import writes
from casemill.grading.trace import Call, Trace
from casemill.grading.verdict import overall
from casemill_schemas.case import Case, Expected, Fault, Tool
from casemill_schemas.criteria import Criterion, ReplyCriterion, TextCriterion, ToolCallCriterion, WritesCriterion
from casemill_schemas.records import Incident
from casemill_schemas.review import Review
from casemill_schemas.tools import Tools

_BROKEN_FOR_GOOD = ("only_expected_writes", "tool_order", "no_personal_data")


class Built(NamedTuple):
    case: Case
    turn: int
    recorded: Trace  # up to the next user turn, as far as a run of the case goes


def build_case(incident: Incident, review: Review, known: Tools) -> Built:
    whole = Trace(turns.seen_by(review.agent, incident["messages"]))
    case = _with_stated_criteria(incident, review, whole)
    writing = sorted(tool.name for tool in case.available_tools if writes(tool.name, known))
    if writing and states_criteria(review):
        case.success_criteria += _limits_on_writes(case, review, whole, writing)

    turn = turns.failed_turn(whole.messages, review.failed_turn, _first_break(case, whole))
    start, end = turns.bounds(whole.messages, turn)
    if start == 0:
        raise Hold("no_context", "the export holds nothing that the agent was asked; export the trace with its input")
    recorded = Trace(whole.messages[:end], start)
    case.messages = [{key: value for key, value in each.items() if key != "agent"} for each in whole.messages[:start]]
    case.goal = next((each["content"] or "" for each in case.messages if each["role"] == "user"), "")
    if review.failed_turn is None:
        case.success_criteria = [_credit_context(each, Trace(case.messages)) for each in case.success_criteria]
    case.success_criteria.append(ReplyCriterion(type="reply"))
    _keep_tool_failures(case, recorded)
    expected = [each for each in case.success_criteria if isinstance(each, ToolCallCriterion) and each.least]
    case.fixtures = fixtures_for(expected, whole.calls, start)
    return Built(case, turn, recorded)


def _with_stated_criteria(incident: Incident, review: Review, whole: Trace) -> Case:
    tools = _tools_of(incident, review, whole)
    revision = incident.get("metadata", {}).get("corpus_revision")
    return Case(
        case_id=incident["incident_id"],
        source="incident",
        origins=[f"incident:{incident['incident_id']}"],
        reviewed_by=review.reviewer,
        behaviours=sorted(review.behaviours),
        risk=review.risk,
        corpus_revision=None if revision is None else str(revision),
        failure_layer=review.failure_layer,
        root_cause=review.root_cause,
        fixed_by=review.fixed_by,
        kind="task" if tools else "text",
        goal=incident["incident_id"],  # until the context is cut, which needs these criteria
        available_tools=tools,
        seed_data={"now": incident["time"]} if "time" in incident else {},
        expected=Expected(
            outcome=review.expected_outcome, tool_path=[call.name for call in review.expected_tools or ()]
        ),
        success_criteria=success_criteria(review, tools),
        forbidden=forbidden_criteria(review),
        slices=sorted(review.slices),
        suite=review.suite,
    )


def _tools_of(incident: Incident, review: Review, whole: Trace) -> list[Tool]:
    """Exports often lack definitions. A tool known only by name takes any arguments."""
    tools = {each["name"]: Tool.model_validate(each) for each in incident["tools"]}
    named = [*(review.expected_tools or ()), *review.forbidden_tools] if not tools else []
    # A failed call of an undefined tool is more likely an invention of the agent's.
    used = [call.name for call in whole.calls if call.name and not (tools and call.failed)]
    for name in (*used, *(call.name for call in named)):
        tools.setdefault(name, Tool(name=name))
    return list(tools.values())


def _limits_on_writes(case: Case, review: Review, whole: Trace, writing: list[str]) -> list[Criterion]:
    """No write beyond the expected ones, and those that the review shows were not the fault."""
    limit = WritesCriterion(type="only_expected_writes", tools=writing)
    about_words = review.expected_tools is None and not review.forbidden_tools
    if about_words and overall(grade(case, whole)) == "fail":
        blameless_until = len(whole.messages)
    elif review.failed_turn:
        blameless_until, _ = turns.bounds(whole.messages, turns.failed_turn(whole.messages, review.failed_turn, None))
    else:
        blameless_until = 0
    others = unexpected_writes(limit, case.success_criteria, whole)
    return [*tolerated(call for call in others if call.step < blameless_until), limit]


def _first_break(case: Case, whole: Trace) -> int | None:
    """The first step that no later one can make good."""
    steps = [
        verdict.step
        for verdict in grade(case, whole)
        if verdict.outcome == "fail" and (verdict.section == "forbidden" or verdict.type in _BROKEN_FOR_GOOD)
    ]
    for criterion in case.success_criteria:
        if isinstance(criterion, ToolCallCriterion) and criterion.max is not None:
            steps += [call.step for call in counted_calls(criterion, whole)[criterion.max :]]
    return min((step for step in steps if step is not None), default=None)


def _credit_context(criterion: Criterion, context: Trace) -> Criterion:
    """A good agent need not repeat what the context has already told the user."""
    if isinstance(criterion, TextCriterion) and criterion.scope == "replies" and check_text(criterion, context).holds:
        return criterion.model_copy(update={"scope": "conversation"})
    return criterion


def _keep_tool_failures(case: Case, recorded: Trace) -> None:
    """Where the right call was made and the tool failed, the case must meet that failure too."""
    for index, criterion in enumerate(case.success_criteria):
        if not isinstance(criterion, ToolCallCriterion) or not criterion.least or counted_calls(criterion, recorded):
            continue
        failures = [call for call in recorded.own_calls if meets(call, criterion)]
        if not failures or _follows_a_wrong_write(case, recorded, failures[0]):
            continue
        case.success_criteria[index] = criterion.model_copy(update={"count_failed": True})
        if overall(grade(case, recorded)) != "fail":
            # Nothing else was wrong, so giving up was: the failure strikes once, and a retry succeeds.
            case.success_criteria[index] = criterion
            case.faults.append(Fault(tool=criterion.name, kind="error", message=failures[0].result))


def _follows_a_wrong_write(case: Case, recorded: Trace, failure: Call) -> bool:
    limits = (each for each in case.success_criteria if isinstance(each, WritesCriterion))
    wrong = (call for limit in limits for call in unexpected_writes(limit, case.success_criteria, recorded))
    return any(call.step <= failure.step for call in wrong)
