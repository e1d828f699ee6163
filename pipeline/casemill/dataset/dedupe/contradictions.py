"""Expectations that no one answer could meet. Different or additional ones are not contradictions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import product
from typing import Any, NamedTuple

import orjson

from casemill.dataset.dedupe.exact import folded

# Each case is compared with at most this many others of the same input, which keeps the work linear.
MOST_RIVALS = 50

Criterion = dict[str, Any]
_NUMBER_OR_NEGATION = re.compile(r"[-+]?\d+(?:[.,]\d+)*|\b(?:not|no|never|yes)\b|n't|[不没未]|\s")


class Claim(NamedTuple):
    """What one case expects of an input that others share."""

    case_id: str
    released: bool
    allowed: bool
    required: list[Criterion]
    forbidden: list[Criterion]


def claim_of(case: Mapping[str, Any]) -> Claim:
    required, forbidden = orjson.loads(case["success_criteria"]), orjson.loads(case["forbidden"])
    never = [each for each in required if each["type"] == "tool_call" and each.get("max") == 0]
    required = [each for each in required if each not in never]
    return Claim(case["case_id"], case["released"] is not None, case["allowed"], required, forbidden + never)


def contradicted(claims: Iterable[Claim]) -> Iterator[tuple[str, str, str]]:
    """The cases to hold among those of one input: each with a case that it contradicts, and on what."""
    ordered = sorted(claims, key=lambda claim: claim.case_id)
    for place, claim in enumerate(ordered):
        if claim.allowed:
            continue
        for rival in ordered[max(0, place - MOST_RIVALS // 2) : place + 1 + MOST_RIVALS // 2]:
            outranks_rival = claim.released and (rival.allowed or not rival.released)
            if rival is not claim and not outranks_rival and (subject := _clash(claim, rival) or _clash(rival, claim)):
                yield claim.case_id, rival.case_id, subject
                break


def _clash(one: Claim, other: Claim) -> str | None:
    for wanted in one.required:
        if wanted in other.required:
            continue
        if any(_forbids(banned, wanted) for banned in other.forbidden):
            return f"a {wanted['type']} criterion that one requires and the other forbids"
        if wanted["type"] == "tool_call" and _has_no_room_for(other, wanted):
            return f"the call to {wanted['name']}"
        rivals = [each for each in other.required if each["type"] == wanted["type"] and each not in one.required]
        if any(_excludes(wanted, rival) for rival in rivals):
            return "the end state" if wanted["type"] == "state" else "the answer"
    return None


def _forbids(banned: Criterion, wanted: Criterion) -> bool:
    if banned["type"] != wanted["type"]:
        return False
    if wanted["type"] == "tool_call":
        covered = banned.get("arguments", {}).items() <= wanted.get("arguments", {}).items()
        return banned["name"] == wanted["name"] and wanted.get("min") != 0 and covered
    if wanted["type"] == "text" and (words := _texts(banned, "contains")) and (answers := _texts(wanted)):
        return all(any(_has_words(answer, word) for word in words) for answer in answers)
    return banned == wanted


def _has_words(text: str, words: str) -> bool:
    return re.search(rf"(?<!\d){re.escape(words)}(?!\d)", text) is not None


def _has_no_room_for(claim: Claim, call: Criterion) -> bool:
    """Whether the claim limits this tool to calls that `call` cannot be one of."""
    own = [each for each in claim.required if each["type"] == "tool_call" and each["name"] == call["name"]]
    matching = [each for each in own if not _differ(each.get("arguments", {}), call.get("arguments", {}))]
    if any(call.get("min", 1) > each.get("max", float("inf")) for each in matching):
        return True
    limited = any(each["type"] == "only_expected_writes" and call["name"] in each["tools"] for each in claim.required)
    return limited and not matching and call.get("min") != 0


def _differ(one: Any, other: Any) -> bool:
    """Whether no value could match both. Prose is never compared."""
    if isinstance(one, dict) and isinstance(other, dict):
        return any(_differ(one[key], other[key]) for key in one.keys() & other.keys())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) != len(other) or any(all(_differ(item, each) for each in other) for item in one)
    if isinstance(one, str) and isinstance(other, str):
        return max(len(one.split()), len(other.split())) < 5 and not _same_value(one, other)
    return one != other and str(one) != str(other)


def _same_value(one: str, other: str) -> bool:
    try:
        return datetime.fromisoformat(one) == datetime.fromisoformat(other)
    except ValueError:
        return folded(one) == folded(other)


def _excludes(one: Criterion, other: Criterion) -> bool:
    """Whether two required criteria of one type ask for different answers."""
    match one["type"]:
        case "number":
            return abs(one["equals"] - other["equals"]) > one.get("tolerance", 0) + other.get("tolerance", 0)
        case "state" if one["path"] == other["path"]:
            return one.get("exists", True) != other.get("exists", True) or _differ(one, other)
        case "exit_reason":
            return not set(one["equals"]) & set(other["equals"])
        case "legacy" if one["grader"] == other["grader"] and "translat" not in one["grader"].lower():
            ideals = list(product(one.get("ideal", []), other.get("ideal", [])))
            return bool(ideals) and not any(a == b or _has_words(a, b) or _has_words(b, a) for a, b in ideals)
        case "text":
            return _texts_exclude(one, other)
    return False


def _texts_exclude(one: Criterion, other: Criterion) -> bool:
    """A whole answer that lacks the other's words, or the same words but for a number or a negation."""
    pairs = list(product(_texts(one), _texts(other)))
    if not pairs:
        return False
    if "equals" in one:
        return not any(a == b if "equals" in other else b in a for a, b in pairs)
    return all(_opposed(a, b) for a, b in pairs)


def _opposed(one: str, other: str) -> bool:
    marks = [
        [mark.replace(",", "") for mark in _NUMBER_OR_NEGATION.findall(text) if mark.strip()] for text in (one, other)
    ]
    return marks[0] != marks[1] and _NUMBER_OR_NEGATION.sub("", one) == _NUMBER_OR_NEGATION.sub("", other)


def _texts(criterion: Criterion, *tests: str) -> list[str]:
    return [folded(text) for test in tests or ("equals", "contains", "prefix") for text in criterion.get(test, [])]
