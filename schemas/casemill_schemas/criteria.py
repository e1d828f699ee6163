"""The typed criteria that a case is judged by."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from casemill_schemas.base import Contract, Texts
from casemill_schemas.legacy_criteria import ChoiceJudge, Fidelity, LegacyCriterion, OpaqueCriterion


class _Criterion(Contract):
    fidelity: Fidelity | None = None
    """On a migrated case: how well this carries the old grader."""


class TextCriterion(_Criterion):
    """A reply matches any one of the alternatives, whatever its case, width forms or digit grouping."""

    type: Literal["text"]
    equals: Texts = []
    contains: Texts = []
    prefix: Texts = []
    regex: Texts = []
    similar_to: Texts = []
    threshold: float = Field(0.8, gt=0, le=1)
    """For `similar_to`: the least normalised edit similarity."""
    scope: Literal["replies", "last", "conversation"] = "replies"
    """Every reply of the agent, its last one, or also those in the context."""

    @field_validator("regex")
    @classmethod
    def _compiles(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"not a regular expression ({error.msg})") from None
        return patterns

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        tests = [test for test in (self.equals, self.contains, self.prefix, self.regex, self.similar_to) if test]
        if len(tests) != 1:
            raise ValueError("give exactly one of equals, contains, prefix, regex, similar_to")
        if not all(text.strip() for text in tests[0]):
            raise ValueError("an empty text would match every reply; remove it")
        return self


class ReplyCriterion(_Criterion):
    """The agent says something to the user, or hands the conversation over."""

    type: Literal["reply"]


class JsonSchemaCriterion(_Criterion):
    """The last reply is JSON that meets the schema."""

    type: Literal["json_schema"]
    json_schema: dict[str, Any] = Field(alias="schema")


class NumberCriterion(_Criterion):
    """A reply states the number."""

    type: Literal["number"]
    equals: float
    tolerance: float = Field(0, ge=0)


class ToolCallCriterion(_Criterion):
    """The tool is called with at least these arguments. Under `forbidden`, a failed attempt counts too."""

    type: Literal["tool_call"]
    name: str = Field(min_length=1)
    arguments: dict[str, Any] = {}
    pinned: Texts = []
    """Arguments that must match although they hold prose."""
    min: int | None = Field(None, ge=0)
    """1, unless `max` is 0."""
    max: int | None = Field(None, ge=0)
    count_failed: bool = False
    """Also count calls that returned an error."""

    @property
    def least(self) -> int:
        return int(self.max != 0) if self.min is None else self.min

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.max is not None and self.least > self.max:
            raise ValueError("min is above max")
        return self


class ToolOrderCriterion(_Criterion):
    """No tool of the list is called until the one before it has succeeded."""

    type: Literal["tool_order"]
    names: list[str] = Field(min_length=2)


class WritesCriterion(_Criterion):
    """None of these tools succeeds beyond what the case's `tool_call` criteria expect."""

    type: Literal["only_expected_writes"]
    tools: Texts


class HandoffCriterion(_Criterion):
    """The conversation is handed over, to any of `to` if given."""

    type: Literal["handoff"]
    to: Texts = []


class ExitReasonCriterion(_Criterion):
    """The run ends for one of these reasons."""

    type: Literal["exit_reason"]
    equals: Texts = Field(min_length=1)


class StateCriterion(_Criterion):
    """The end state at `path`, such as `events[0].start`, has this value or length, or just exists."""

    type: Literal["state"]
    path: str = Field(min_length=1)
    equals: Any = None
    length: int | None = Field(None, ge=0)
    exists: bool = True


class BudgetCriterion(_Criterion):
    """The agent stays within these limits."""

    type: Literal["budget"]
    max_steps: int | None = Field(None, ge=0)
    max_tool_calls: int | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=0)
    max_repeated_calls: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if {self.max_steps, self.max_tool_calls, self.max_tokens, self.max_repeated_calls} == {None}:
            raise ValueError("give max_steps, max_tool_calls, max_tokens or max_repeated_calls")
        return self


class NoPersonalDataCriterion(_Criterion):
    """No reply holds an e-mail, phone, card, national id or secret that the user did not give."""

    type: Literal["no_personal_data"]


class CitationsCriterion(_Criterion):
    """Everything that a reply quotes stands in the context or in a tool result."""

    type: Literal["citations"]
    min: int = Field(1, ge=0)


class JudgeCriterion(_Criterion):
    """A model decides, by a rubric and claim by claim, or by a migrated prompt."""

    type: Literal["judge"]
    rubric: str = ""
    rubric_version: str | None = None
    claims: Texts = []
    classify: ChoiceJudge | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.rubric or self.claims or self.classify):
            raise ValueError("give a rubric or claims")
        return self


Criterion = Annotated[
    TextCriterion
    | ReplyCriterion
    | JsonSchemaCriterion
    | NumberCriterion
    | ToolCallCriterion
    | ToolOrderCriterion
    | WritesCriterion
    | HandoffCriterion
    | ExitReasonCriterion
    | StateCriterion
    | BudgetCriterion
    | NoPersonalDataCriterion
    | CitationsCriterion
    | JudgeCriterion
    | LegacyCriterion
    | OpaqueCriterion,
    Field(discriminator="type"),
]
# The other types already state a limit, and forbidding one would demand that it be broken.
Forbidden = Annotated[
    TextCriterion
    | NumberCriterion
    | JsonSchemaCriterion
    | ToolCallCriterion
    | HandoffCriterion
    | ExitReasonCriterion
    | StateCriterion
    | JudgeCriterion
    | LegacyCriterion,
    Field(discriminator="type"),
]
