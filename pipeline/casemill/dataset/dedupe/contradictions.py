"""Expectations that contradict each other. Merely different or additional ones do not."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import orjson

from casemill.dataset.authored import Ruled
from casemill.grading.matching import differing_arguments, find_phrase, normalise, same_value
from casemill.grading.trace import parse_object

# Each case is compared with at most this many others of the same input, which keeps the work linear.
MOST_RIVALS = 50
CLAIM_COLUMNS = ("circumstances", "success_criteria", "forbidden")

Criterion = dict[str, Any]
_ONE_ANSWER_GRADERS = ("Match", "Includes", "FuzzyMatch", "JsonMatch", "string_check")
_NUMBER_OR_NEGATION = re.compile(r"-?\d+(?:\.\d+)?|\b(?:not|no|never|yes)\b|[不没未]")


class Claim(NamedTuple):
    """What one case expects of an input that others share."""

    case_id: str
    released: bool
    allowed: bool
    circumstances: dict[str, str]
    required: list[Criterion]
    forbidden: list[Criterion]


def claim_of(case: Mapping[str, Any], ruled: Ruled) -> Claim:
    circumstances, required, forbidden = (orjson.loads(case[name]) for name in CLAIM_COLUMNS)
    allowed = ruled.allows("conflict", case["case_id"], case["eval"], case["group_id"])
    never = [each for each in required if each["type"] == "tool_call" and each.get("max") == 0]
    required = [each for each in required if each not in never and each.get("min") != 0]
    return Claim(case["case_id"], bool(case["released"]), allowed, circumstances, required, forbidden + never)


def contradicted(claims: Iterable[Claim]) -> Iterator[tuple[str, str, str]]:
    """The cases to hold among those of one input: each with a case that it contradicts, and on what."""
    ordered = sorted(claims, key=lambda claim: claim.case_id)
    for place, claim in enumerate(ordered):
        nearby = ordered[max(0, place - MOST_RIVALS // 2) : place + 1 + MOST_RIVALS // 2]
        for rival in (each for each in nearby if _yields_to(claim, each) and _comparable(claim, each)):
            if subject := _clash(claim, rival) or _clash(rival, claim):
                yield claim.case_id, rival.case_id, subject
                break


def _yields_to(claim: Claim, rival: Claim) -> bool:
    """A released case stands against a newcomer, and against one that was let in by a ruling."""
    stands = claim.allowed or (claim.released and (rival.allowed or not rival.released))
    return rival is not claim and not stands


def _comparable(one: Claim, other: Claim) -> bool:
    return all(other.circumstances.get(name, value) == value for name, value in one.circumstances.items())


def _clash(one: Claim, other: Claim) -> str | None:
    for wanted in one.required:
        kind = wanted["type"]
        subject = f"the call to {wanted['name']}" if kind == "tool_call" else f"a {kind} criterion"
        if any(_forbids(banned, wanted) for banned in other.forbidden if banned["type"] == kind):
            return f"{subject}, which one requires and the other forbids"
        if wanted in other.required:
            continue
        rivals = [each for each in other.required if each["type"] == kind and each not in one.required]
        if (kind == "tool_call" and _has_no_room_for(other, wanted)) or any(_excludes(wanted, each) for each in rivals):
            return subject
    return None


def _forbids(banned: Criterion, wanted: Criterion) -> bool:
    if wanted["type"] == "tool_call":
        tolerated = banned.get("max", max(banned.get("min", 1) - 1, 0))
        covered = same_value(banned.get("arguments", {}), wanted.get("arguments", {}))
        return banned["name"] == wanted["name"] and wanted.get("min", 1) > tolerated and covered
    if wanted["type"] == "text" and "contains" in banned and (answers := _texts(wanted)):
        return all(any(find_phrase(words, answer) is not None for words in banned["contains"]) for answer in answers)
    return banned == wanted


def _has_no_room_for(claim: Claim, call: Criterion) -> bool:
    """Whether the claim limits this tool to calls that `call` cannot be one of."""
    own = [each for each in claim.required if each["type"] == "tool_call" and each["name"] == call["name"]]
    matching = [each for each in own if _could_be_one_call(each.get("arguments", {}), call.get("arguments", {}))]
    if any(call.get("min", 1) > each.get("max", float("inf")) for each in matching):
        return True
    limited = any(each["type"] == "only_expected_writes" and call["name"] in each["tools"] for each in claim.required)
    return limited and not matching


def _could_be_one_call(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return not set(differing_arguments(one, other)) & set(differing_arguments(other, one))


def _excludes(one: Criterion, other: Criterion) -> bool:
    """Whether two required criteria of one type ask for different answers."""
    match one["type"]:
        case "number":
            return abs(one["equals"] - other["equals"]) > one.get("tolerance", 0) + other.get("tolerance", 0)
        case "state" if one["path"] == other["path"]:
            return one.get("exists", True) != other.get("exists", True) or not _could_be_one_call(one, other)
        case "exit_reason":
            return not set(one["equals"]) & set(other["equals"])
        case "legacy" if one["grader"] in _ONE_ANSWER_GRADERS and one.get("operation") != "ne":
            same_test = all(one.get(key) == other.get(key) for key in ("grader", "input", "operation"))
            ideals = list(product(one.get("ideal", []), other.get("ideal", [])))
            return same_test and bool(ideals) and not any(_same_ideal(one["grader"], *pair) for pair in ideals)
        case "text" if pairs := list(product(_texts(one), _texts(other))):
            if "equals" in one:
                return all(find_phrase(words, whole) is None for whole, words in pairs)
            return all(_opposed(*pair) for pair in pairs)
    return False


def _same_ideal(grader: str, one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if grader == "JsonMatch":
        return parse_object(short) == parse_object(long)
    return not short.strip() or (find_phrase(short, long) is not None and (grader != "Match" or short in long))


def _opposed(one: str, other: str) -> bool:
    """The same words but for a number or a negation, such as `30 days` and `90 days`."""
    rest = {"".join(_NUMBER_OR_NEGATION.sub("", text).split()) for text in (one, other)}
    return len(rest) == 1 and _NUMBER_OR_NEGATION.findall(one) != _NUMBER_OR_NEGATION.findall(other)


def _texts(criterion: Criterion) -> list[str]:
    tests = ("equals", "contains", "prefix")
    return [normalise(text).rstrip(".!。 ") or text for test in tests for text in criterion.get(test, [])]
