"""A reviewer's expectations as criteria."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from casemill.dataset.assemble.reviews import states_criteria
from casemill.grading.matching import is_prose
from casemill.grading.trace import Call as RecordedCall
from casemill_schemas.case import Tool
from casemill_schemas.criteria import (
    Criterion,
    Forbidden,
    JudgeCriterion,
    TextCriterion,
    ToolCallCriterion,
)
from casemill_schemas.review import Call, Review


def success_criteria(review: Review, tools: Sequence[Tool]) -> list[Criterion]:
    if not states_criteria(review):
        return [JudgeCriterion(type="judge", rubric=review.expected_outcome or "")]
    calls = review.expected_tools or []
    schemas = {tool.name: tool.parameters for tool in tools}
    return [
        *(
            _call_criterion(call, schemas.get(call.name, {}), times=calls.count(call))
            for index, call in enumerate(calls)
            if call not in calls[:index]
        ),
        *_phrases(review.must_contain),
        *review.success_criteria,
    ]


def forbidden_criteria(review: Review) -> list[Forbidden]:
    return [
        *(
            ToolCallCriterion(type="tool_call", name=call.name, arguments=call.arguments)
            for call in review.forbidden_tools
        ),
        *_phrases(review.must_not_contain),
        *review.forbidden,
    ]


def tolerated(calls: Iterable[RecordedCall]) -> list[Criterion]:
    """Room for recorded writes that the reviewer did not object to."""
    return [
        ToolCallCriterion(type="tool_call", name=call.name, arguments=call.arguments or {}, min=0, max=None)
        for call in calls
    ]


def _phrases(texts: Iterable[str]) -> list[TextCriterion]:
    return [TextCriterion(type="text", contains=[text]) for text in texts if text.strip()]


def _call_criterion(call: Call, schema: Mapping[str, Any], times: int) -> ToolCallCriterion:
    properties = schema.get("properties") or {}
    # One of a schema's listed values is a choice, however much it reads like prose.
    choices = [
        key for key, value in call.arguments.items() if is_prose(key, value) and "enum" in str(properties.get(key))
    ]
    return ToolCallCriterion(
        type="tool_call",
        name=call.name,
        arguments=call.arguments,
        pinned=sorted({*call.pinned, *choices}),
        min=times if times > 1 else None,
    )
