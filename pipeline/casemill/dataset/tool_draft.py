"""A draft of `data/tools.yaml` from the tools that incidents show."""

from collections.abc import Iterable
from typing import Any

import orjson
import polars as pl

from casemill.grading.tool_kinds import guess_writes, is_handoff
from casemill_schemas.case import SYNTHETIC_SUCCESS
from casemill_schemas.tools import Tools


def tools_seen(incidents: Iterable[pl.DataFrame]) -> set[str]:
    names: set[str] = set()
    for part in incidents:
        names.update(tool["name"] for tools in part["tools"].unique() for tool in orjson.loads(tools))
        names.update(part["tools_used"].explode().drop_nulls())
    return names


def draft(names: Iterable[str], known: Tools) -> dict[str, dict[str, Any]]:
    """Entries for the tools that are not yet listed.

    A write gets a default success, so that a wrong one fails the trial instead of going unanswered.
    """
    return {
        name: {"writes": guess_writes(name)}
        | ({"default": dict(SYNTHETIC_SUCCESS)} if guess_writes(name) or is_handoff(name) else {})
        for name in sorted(names)
        if name not in known.tools
    }
