"""What a tool's name says about it."""

import re
from functools import cache

from casemill_schemas.tools import Tools

_READS = re.compile(
    "get|list|search|find|look|lookup|read|fetch|query|check|show|view|describe|retrieve|calculate|think|validate|"
    "verify|preview|estimate|status|details?|info|policy|history"
)
_WRITES = re.compile(
    "add|append|apply|approve|archive|assign|book|buy|cancel|change|charge|close|commit|create|delete|deploy|disable|"
    "drop|edit|enable|exchange|grant|insert|invite|issue|merge|modify|move|patch|pay|place|post|publish|purchase|put|"
    "rebook|refund|remove|rename|reschedule|reserve|reset|return|revoke|save|schedule|send|set|submit|transfer|update|"
    "upload|upsert|write"
)
_HANDOFF = re.compile(r"hand_?(?:off|over)|escalat|transfer_?to_?(?!account|bank|card|wallet)|转人工", re.IGNORECASE)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def is_handoff(name: str) -> bool:
    return bool(_HANDOFF.search(name))


@cache
def guess_writes(name: str) -> bool:
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    if not words or is_handoff(name) or _READS.fullmatch(words[0]):
        return False
    # `update_status` writes and `refund_status` does not: a leading word that may be a noun settles nothing.
    if _READS.fullmatch(words[-1]) and words[0] not in ("update", "set", "change", "modify", "delete", "edit", "send"):
        return False
    return any(_WRITES.fullmatch(word) for word in words)


def writes(name: str, known: Tools) -> bool:
    stated = known.tools[name].writes if name in known.tools else None
    return guess_writes(name) if stated is None else stated
