"""The agent that makes a case's expected calls and says its expected words."""

from typing import Any

from casemill.grading.actions import counted_calls
from casemill.grading.trace import Trace
from casemill.grading.world import World
from casemill.store.canonical import to_json
from casemill_schemas.case import Case, Tool
from casemill_schemas.criteria import NumberCriterion, TextCriterion, ToolCallCriterion, ToolOrderCriterion
from casemill_schemas.legacy_criteria import LegacyCriterion

MOST_RETRIES = 3


def expected_calls(case: Case) -> list[tuple[str, dict[str, Any]]]:
    """Name and arguments of each expected call that the context has not made, in an order that the criteria allow."""
    context = Trace(case.messages)
    calls = [
        (criterion.name, criterion.arguments)
        for criterion in case.success_criteria
        if isinstance(criterion, ToolCallCriterion)
        for _ in range(criterion.least - len(counted_calls(criterion, context)))
    ]
    done = {call.name for call in context.calls if not call.failed}
    for order in (each.names for each in case.success_criteria if isinstance(each, ToolOrderCriterion)):
        for later, earlier in zip(order[::-1], order[-2::-1], strict=False):
            names = [name for name, _ in calls]
            if later in names and earlier not in done and earlier not in names[: names.index(later)]:
                known = next((fixture.when for fixture in case.fixtures if fixture.tool == earlier), {})
                calls.insert(
                    names.index(later), calls.pop(names.index(earlier)) if earlier in names else (earlier, known)
                )
    return calls


def expected_reply(case: Case) -> str:
    opening, words = [], []
    for criterion in case.success_criteria:
        if isinstance(criterion, TextCriterion):
            if whole := criterion.equals or criterion.similar_to:
                return whole[0]
            opening += criterion.prefix[:1]
            words += criterion.contains[:1]
        elif isinstance(criterion, NumberCriterion):
            words.append(f"{criterion.equals:f}".rstrip("0").rstrip("."))
        elif isinstance(criterion, LegacyCriterion):
            from casemill.grading.legacy import model_answer

            if (answer := model_answer(criterion)) is not None:
                return answer
    return "; ".join(opening + words) or "OK"


def play(case: Case) -> Trace:
    """That agent's trace. It retries after an error, and need not know arguments that no criterion states."""
    calls = expected_calls(case)
    names = {name for name, _ in calls}
    world = World(case, tools=[_all_optional(tool) for tool in case.available_tools if tool.name in names])
    messages = list(case.messages)
    for name, arguments in calls:
        for _ in range(1 + MOST_RETRIES * any(fault.tool == name for fault in case.faults)):
            result = world.call(name, arguments)
            call_id = f"scripted-{len(messages)}"
            request = {"id": call_id, "type": "function", "function": {"name": name, "arguments": to_json(arguments)}}
            messages += [
                {"role": "assistant", "content": None, "tool_calls": [request]},
                {"role": "tool", "tool_call_id": call_id, "content": result.content, "is_error": result.is_error},
            ]
            if not result.is_error:
                break
    messages.append({"role": "assistant", "content": expected_reply(case)})
    return Trace(messages, start=len(case.messages))


def _all_optional(tool: Tool) -> Tool:
    return tool.model_copy(update={"parameters": {k: v for k, v in tool.parameters.items() if k != "required"}})
