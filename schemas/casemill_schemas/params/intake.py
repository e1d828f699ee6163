"""How inbox files are read."""

from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import field_validator

from casemill_schemas.base import Contract, Texts

# fmt: off
ColumnField = Literal[
    "incident_id", "trace_id", "ticket_id", "id", "session_id", "time", "consent", "ignore",
    "messages", "system", "input", "output", "tools", "error", "metadata", "score",
    "subject", "description", "tags", "status", "priority",
    "reviewer", "decision", "verdict", "risk", "expected_outcome", "expected_tools", "forbidden_tools",
    "must_contain", "must_not_contain", "failure_layer", "failed_turn", "agent", "behaviours", "slices",
    "suite", "group", "root_cause", "fixed_by", "reason",
]
# fmt: on


class IntakeParams(Contract):
    columns: dict[str, ColumnField] = {}
    """Your names of columns, questions and scores, each mapped to the casemill field that it holds."""
    metadata: Texts = []
    """Further columns, and keys of a trace's metadata, to keep as an incident's metadata."""
    timezone: str = "UTC"
    """The zone of times in sheets and tickets that state none, such as Asia/Shanghai."""
    date_order: Literal["day_first", "month_first"] | None = None
    """How to read a date like 01/02/2026. Without it, such a row is rejected as ambiguous."""

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("not a time zone; write it like UTC or Asia/Shanghai") from None
        return name
