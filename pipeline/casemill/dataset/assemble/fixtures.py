"""Recorded tool results as fixtures."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from casemill.grading.actions import meets
from casemill.grading.trace import Call
from casemill.store.canonical import to_json
from casemill_schemas.case import SYNTHETIC_SUCCESS, Case, Fixture
from casemill_schemas.criteria import ToolCallCriterion

_ID_KEY = re.compile(r"(?:^|_)(?:ids?|number|no|ref|reference|sku)$|[a-z]Ids?$")
_ID_VALUE = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])(?!\d{4}-\d\d-\d\d)[\w#-]{5,}", re.ASCII)


def fixtures_for(expected: Sequence[ToolCallCriterion], calls: Sequence[Call], start: int) -> list[Fixture]:
    """Results for the recorded calls, then a success for each expected call, whatever optional arguments it adds."""
    # The first result after the cut, else the last one before it, shows the world as the agent would find it.
    answered = [call for call in calls if call.result is not None and call.arguments is not None]
    answered.sort(key=lambda call: (call.step < start, abs(call.step - start)))
    recorded: dict[tuple[str, str], Fixture] = {}
    for call in answered:
        key = call.name, to_json(call.arguments)
        spoils_expected = call.failed and any(meets(call, each) and not each.count_failed for each in expected)
        if key not in recorded and not spoils_expected:
            when = call.arguments or {}
            recorded[key] = Fixture(tool=call.name, when=when, exact=True, returns=_value(call), error=call.failed)
    return [*recorded.values(), *(_success_for(each, answered) for each in expected if not each.count_failed)]


def _success_for(criterion: ToolCallCriterion, calls: Sequence[Call]) -> Fixture:
    call = next((call for call in calls if not call.failed and meets(call, criterion)), None)
    returns = _value(call) if call else SYNTHETIC_SUCCESS
    return Fixture(tool=criterion.name, when=criterion.arguments, returns=returns, synthetic=call is None)


def _value(call: Call) -> Any:
    """A JSON result as data, so that a fault can take fields out of it."""
    text = call.result or ""
    try:
        # Integers beyond 64 bits would come back as floats.
        return orjson.loads(text) if text.startswith(("{", "[")) and not re.search(r"\d{19}", text) else text
    except orjson.JSONDecodeError:
        return text


def unlearnable_ids(case: Case) -> list[str]:
    """Ids in the expected calls that stand neither in the context nor in a result that the agent can reach."""
    expected = (each for each in case.success_criteria if isinstance(each, ToolCallCriterion) and each.least)
    missing = {value for criterion in expected for value in _ids(criterion.arguments)}
    if not missing:
        return []
    known = to_json([case.messages, case.seed_data]).casefold()
    locked = list(case.fixtures)
    while missing := {value for value in missing if value.casefold() not in known}:
        opened = [each for each in locked if all(value.casefold() in known for value in _ids(each.when))]
        if not opened:
            offered = to_json([tool.parameters for tool in case.available_tools])
            return sorted(value for value in missing if not re.search(rf'"enum":\[[^]]*"{re.escape(value)}"', offered))
        locked = [each for each in locked if not any(each is other for other in opened)]
        known += to_json([each.returns for each in opened]).casefold()
    return []


def _ids(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _ids(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _ids(item, key)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        text = str(value)
        if _ID_VALUE.fullmatch(text) or (_ID_KEY.search(key) and len(text) >= 3 and text.isascii() and " " not in text):
            yield text
