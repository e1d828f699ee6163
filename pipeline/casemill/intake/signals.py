"""Hints that an incident went wrong. They order the queue, and are never ground truth."""

import re
from functools import lru_cache
from typing import Any

from casemill.grading.trace import looks_like_error
from casemill.intake.parsing import Fields, to_text

_HANDOVER = re.compile(r"human|escalat|live_?agent|operator|hand_?over|人工", re.IGNORECASE)
_HIGH_IS_BAD = re.compile(
    r"toxic|hallucin|harm(?!less)|error|pii|bias|inject|frustrat|off.?topic|dislike|幻觉|有害", re.IGNORECASE
)
_OUT_OF_FIVE = re.compile(r"rating|stars?\b|csat|satisfaction|评分|满意度", re.IGNORECASE)
_NEGATIVE = re.compile(
    r"bad|poor|negative|fail|incorrect|wrong|unhelpful|dislike|(?:thumbs?.?)?down|👎|差|不满意|点踩|错误", re.IGNORECASE
)


def signals_of(incident: Fields) -> list[str]:
    found = set(incident.get("signals", ()))
    failed = set()
    for message in incident["messages"]:
        if message["role"] == "tool":
            if "is_error" in message or looks_like_error(message["content"]):
                found.add("tool_error")
                failed.add(message["name"])
        elif "tool_calls" in message:
            for call in message["tool_calls"]:
                name = call["function"]["name"]
                if name in failed:
                    found.add("retry")
                if _is_handover(name):
                    found.add("handover")
    if incident.get("error"):
        found.add("error")
    if any(map(is_low, incident.get("feedback", ()))):
        found.add("low_score")
    return sorted(found)


@lru_cache(1024)
def _is_handover(tool: str) -> bool:
    return bool(_HANDOVER.search(tool))


def feedback(name: Any, value: Any, comment: Any = None, source: str | None = None) -> Fields:
    if type(value) is str and re.fullmatch(r"-?\d{1,9}(?:\.\d+)?", value):
        value = float(value)
    if type(value) is int:
        value = float(value)
    entry = {
        "name": str(name or "score"),
        "value": value if value is None or type(value) in (str, float, bool) else to_text(value),
        "comment": comment and to_text(comment),
        "source": source,
    }
    return {key: each for key, each in entry.items() if each is not None and each != ""}


def is_low(entry: Fields) -> bool:
    value = entry.get("value")
    if value is None:
        return False
    if isinstance(value, str):
        return bool(_NEGATIVE.match(value))
    if _HIGH_IS_BAD.search(entry["name"]):
        return value > 0.5
    if value > 1 or (_OUT_OF_FIVE.search(entry["name"]) and not isinstance(value, bool)):
        return value <= 2
    return value < 0.5
