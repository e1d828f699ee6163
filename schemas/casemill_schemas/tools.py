"""`data/tools.yaml`: what casemill cannot tell from a tool's schema."""

from typing import Any

from casemill_schemas.base import Contract


class ToolFacts(Contract):
    writes: bool | None = None
    """Whether a call changes something. When left out, it is guessed from the name."""
    default: Any = None
    """The result of a call that no fixture answers."""


class Tools(Contract):
    tools: dict[str, ToolFacts] = {}
