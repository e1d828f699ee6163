"""Whether a good agent could pass a case."""

from casemill.dataset.assemble.fixtures import unlearnable_ids
from casemill.dataset.assemble.hold import Hold
from casemill.grading.grade import grade
from casemill.grading.scripted import play
from casemill.store.errors import suggest
from casemill_schemas.case import Case
from casemill_schemas.criteria import Criterion, TextCriterion, ToolCallCriterion, ToolOrderCriterion

_SCRIPTED = ("text", "number", "reply", "tool_call", "tool_order", "only_expected_writes")


def check_tools_exist(case: Case) -> None:
    """A misspelt name would make a criterion that always fails, or one that never does."""
    offered = {tool.name for tool in case.available_tools}
    for criterion in case.success_criteria:
        for name in _tool_names(criterion):
            if name not in offered:
                raise Hold(
                    "unknown_tool",
                    f"a criterion expects {name}, which the case does not offer. {suggest(name, offered)}",
                )
    for criterion in case.forbidden:
        for name in _tool_names(criterion):
            # Forbidding a tool that the agent made up is fair, so only a near miss is taken for a slip.
            if name not in offered and (hint := suggest(name, offered, cutoff=0.9)).startswith("Did"):
                raise Hold("unknown_tool", f"a criterion forbids {name}, which the case does not offer. {hint}")


def _tool_names(criterion: Criterion) -> list[str]:
    if isinstance(criterion, ToolCallCriterion):
        return [criterion.name] if criterion.least else []
    return criterion.names if isinstance(criterion, ToolOrderCriterion) else []


def check_can_be_passed(case: Case) -> None:
    check_tools_exist(case)
    if ids := unlearnable_ids(case):
        raise Hold(
            "unlearnable_id",
            f"the expected calls need {', '.join(ids)}, which the agent cannot learn from the context or any recorded "
            "result; choose a later failed turn, or leave that argument out",
        )
    trace = play(case)
    for verdict in grade(case, trace):
        criterion = getattr(case, verdict.section)[verdict.position]
        unscripted = verdict.type not in _SCRIPTED or (isinstance(criterion, TextCriterion) and criterion.regex)
        if verdict.outcome == "fail" and (verdict.section == "forbidden" or not unscripted):
            error = next((f" ({call.result})" for call in trace.calls if call.failed and call.step == verdict.step), "")
            raise Hold(
                "cannot_pass",
                f"an agent that makes the expected calls and says the expected words would fail: "
                f"{verdict.reason}{error}",
            )
