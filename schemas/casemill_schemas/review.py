"""What a person says about an incident or a case."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from casemill_schemas.base import Contract, FailureLayer, Risk, Slices, Suite, Texts
from casemill_schemas.criteria import Criterion, Forbidden


class Call(Contract):
    """A tool call to require or forbid. A bare name stands for any arguments."""

    name: str = Field(min_length=1)
    arguments: dict[str, Any] = {}
    pinned: Texts = []

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class Review(Contract):
    """One answer about an incident, from an annotation or a curator's decision."""

    incident_id: str
    decision: Literal["promote", "reject"] | None = None
    reviewer: str | None = None
    time: str | None = None
    reason: str | None = None
    consent: bool | str | None = None
    risk: Risk | None = None
    failed_turn: int | None = Field(None, ge=1)
    """The user turn, counted from 1, where it went wrong."""
    agent: str | None = None
    """In a trace with several agents: the one to test."""
    expected_outcome: str | None = None
    expected_tools: list[Call] | None = None
    """An empty list says that nothing may be changed."""
    forbidden_tools: list[Call] = []
    must_contain: Texts = []
    must_not_contain: Texts = []
    success_criteria: list[Criterion] = []
    forbidden: list[Forbidden] = []
    failure_layer: FailureLayer | None = None
    root_cause: str | None = None
    fixed_by: str | None = None
    behaviours: Texts = []
    slices: Slices = []
    suite: Suite | None = None
    group: str | None = None
    """Cases that share this word stay in one split."""


class Decision(Review):
    """A curator's word on an incident, in `data/cases/`. It settles the annotations."""

    decision: Literal["promote", "reject"]
    reviewer: str = Field(min_length=1)
    overrides: Texts = []
    """Curators whose decisions on this incident it replaces."""


class Ruling(Contract):
    """Retires cases, or lifts a hold from them, in `data/cases/`."""

    decision: Literal["retire", "allow"]
    target: str = Field(min_length=1)
    """A case id or `eval:NAME`; for `allow` also `group:ID`."""
    hold: Literal["personal_data", "conflict"] | None = None
    """For `allow`: the kind of hold to lift. Without it, both."""
    reviewer: str = Field(min_length=1)
    reason: str = Field(min_length=1)
    time: str | None = None

    @model_validator(mode="after")
    def _retires_no_group(self) -> Self:
        if self.decision == "retire" and self.target.startswith("group:"):
            raise ValueError("a group's members change; `casemill retire group:ID` retires today's, each by its id")
        return self
