"""Several people's answers about one incident, as one."""

from collections.abc import Mapping, Sequence
from typing import Any

from casemill.dataset.assemble.hold import Hold
from casemill.store.canonical import to_json
from casemill_schemas.review import Decision, Review

_MUST_AGREE = (
    "decision",
    "expected_tools",
    "must_contain",
    "success_criteria",
    "failed_turn",
    "agent",
    "risk",
    "failure_layer",
    "suite",
)
_ADD_UP = ("forbidden_tools", "must_not_contain", "forbidden", "behaviours", "slices")


def to_review(annotation: Mapping[str, Any]) -> Review:
    return Review.model_validate({key: value for key, value in annotation.items() if key in Review.model_fields})


def states_criteria(review: Review) -> bool:
    stated = (
        review.forbidden_tools,
        review.must_contain,
        review.must_not_contain,
        review.success_criteria,
        review.forbidden,
    )
    return review.expected_tools is not None or any(stated)


def has_expectation(review: Review) -> bool:
    return states_criteria(review) or bool(review.expected_outcome)


def standing(answers: Sequence[Review], decisions: Sequence[Decision]) -> list[Review]:
    """The answers that count: curators' decisions before annotations, and of each person the latest."""
    if decisions:
        answers = [each for each in decisions if not any(_overrides(other, each) for other in decisions)] or decisions
    latest: dict[str | None, str] = {}
    answers = [each for each in answers if each.decision or has_expectation(each)]
    for each in answers:
        latest[each.reviewer] = max(latest.get(each.reviewer, ""), each.time or "")
    # An answer with no time cannot be shown to be the older one.
    current = (each for each in answers if not each.time or each.time == latest[each.reviewer])
    return sorted(current, key=lambda each: (each.reviewer or "", each.model_dump_json()))


def _overrides(later: Decision, earlier: Decision) -> bool:
    return earlier.reviewer in later.overrides and later is not earlier and (later.time or "") >= (earlier.time or "")


def disagreements(reviews: Sequence[Review]) -> list[str]:
    """The fields on which two of the reviewers say different things."""
    dumps = [each.model_dump(exclude_defaults=True) | {"decision": each.decision or "promote"} for each in reviews]
    if {dump["decision"] for dump in dumps} == {"reject"}:
        return []
    return [key for key in _MUST_AGREE if len({_spelling(dump[key]) for dump in dumps if key in dump}) > 1]


def _spelling(value: Any) -> str:
    return to_json(sorted(map(to_json, value)) if isinstance(value, list) else value)


def merge(reviews: Sequence[Review]) -> Review:
    """One review that says what all of them say. Stating an expectation is promoting."""
    names = sorted({each.reviewer for each in reviews if each.reviewer})
    if len(reviews) > 1 and (fields := disagreements(reviews)):
        who = " and ".join(names) if len(names) > 1 else "two answers"
        raise Hold(
            "disagreement", f"{who} disagree on {', '.join(fields)}; settle it with `casemill promote` or `reject`"
        )
    merged: dict[str, Any] = {}
    for key in Review.model_fields:
        values = [value for each in reviews if (value := getattr(each, key)) is not None]
        if key in _ADD_UP:
            items = [item for value in values for item in value]
            merged[key] = [item for index, item in enumerate(items) if item not in items[:index]]
        else:
            merged[key] = next((value for value in values if value), values[0] if values else None)
    merged["time"] = max((each.time for each in reviews if each.time), default=None)
    merged.update(reviewer=", ".join(names) or None, decision=merged["decision"] or "promote")
    return Review.model_construct(**merged)
