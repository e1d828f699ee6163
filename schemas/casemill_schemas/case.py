"""The case: the one definition, from which the JSON Schema and the table's columns derive."""

from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import Field, field_validator, model_validator

from casemill_schemas.base import Contract, FailureLayer, Risk, Slices, Source, Split, Suite, Texts
from casemill_schemas.criteria import Criterion, Forbidden

ROLES = ("system", "developer", "user", "assistant", "tool")
# What a tool answers when nothing says what it would.
SYNTHETIC_SUCCESS = {"status": "ok"}


class Tool(Contract):
    name: str = Field(min_length=1)
    description: str = ""
    parameters: dict[str, Any] = {"type": "object"}
    """A JSON Schema for the arguments."""


class Fixture(Contract):
    """What a mock tool answers. The first fixture that matches a call wins."""

    tool: str
    when: dict[str, Any] = {}
    """Arguments that the call must have."""
    exact: bool = False
    """The call may have no other arguments."""
    returns: Any = None
    error: bool = False
    append_to: str | None = None
    """A list in the state that gains the call's arguments and result."""
    set: dict[str, Any] = {}
    """State paths and the values they take."""
    synthetic: bool = False
    """Made up because the incident recorded no such result."""


class Fault(Contract):
    """A failure seeded into a tool."""

    tool: str
    kind: Literal["error", "timeout_before", "timeout_after", "missing_fields", "denied"]
    times: int | None = Field(1, ge=1)
    """How many calls it hits; null for all."""
    fields: Texts = []
    """For `missing_fields`: the keys taken out of the result."""
    message: str | None = None


class Expected(Contract):
    outcome: str | None = None
    claims: Texts = []
    tool_path: Texts = []


class Case(Contract):
    """One task for an agent, and how to judge what it does."""

    case_id: str = Field(min_length=1)
    source: Source = "expert"
    origins: Texts = []
    reviewed_by: str | None = None
    behaviours: Texts = []
    risk: Risk | None = None
    corpus_revision: str | None = None
    failure_layer: FailureLayer | None = None
    root_cause: str | None = None
    fixed_by: str | None = None

    kind: Literal["text", "task"] = "text"
    """`task` when left out on a case with tools."""
    goal: str = ""
    messages: list[dict[str, Any]] = []
    """The context in OpenAI chat shape. Without it, `goal` is the user's message."""
    follow_ups: Texts = []
    available_tools: list[Tool] = []
    seed_data: dict[str, Any] = {}
    fixtures: list[Fixture] = []
    faults: list[Fault] = []

    expected: Expected = Expected()
    success_criteria: list[Criterion] = []
    forbidden: list[Forbidden] = []

    slices: Slices = []
    suite: Suite | None = None
    smoke: bool = False
    split: Split | None = None
    group_id: str | None = None

    @field_validator("messages")
    @classmethod
    def _have_roles(cls, messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for number, message in enumerate(messages, 1):
            if message.get("role") not in ROLES:
                raise ValueError(f"message {number} needs a role: one of {', '.join(ROLES)}")
            if not isinstance(message.get("content"), str | None):
                raise ValueError(f"the content of message {number} must be text; put it in quotes")
        return messages

    @model_validator(mode="after")
    def _fill_in_the_task(self) -> Self:
        if not self.messages:
            if not self.goal.strip():
                raise ValueError("give a goal or messages")
            self.messages = [{"role": "user", "content": self.goal}]
        if "kind" not in self.model_fields_set and self.available_tools:
            self.kind = "task"
        return self


def _is_nested(annotation: Any) -> bool:
    if get_origin(annotation) is list:
        item = get_args(annotation)[0]
        return (get_args(item)[0] if get_origin(item) is Annotated else item) is not str
    return get_origin(annotation) is dict or hasattr(annotation, "model_fields")


# In a table these are canonical JSON text. Scalars and lists of strings are native columns.
JSON_FIELDS = tuple(name for name, field in Case.model_fields.items() if _is_nested(field.annotation))
