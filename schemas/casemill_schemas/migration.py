"""`data/legacy/migrate.yaml`: what old evals need in order to become cases."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    ConfigDict,
    RootModel,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from casemill_schemas.base import Contract, Risk, Slices, Split, Suite, Texts
from casemill_schemas.case import Expected, Fault, Fixture, Tool
from casemill_schemas.criteria import Criterion, Forbidden
from casemill_schemas.legacy_criteria import RegistryGrader


def _as_written(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    """Checks all but the placeholders, which have no type until a row fills them."""
    try:
        check(value)
    except ValidationError as error:
        for problem in error.errors():
            if problem["type"] == "extra_forbidden" or not re.search(r"^\[?'?\{\{", str(problem["input"])):
                raise
    return value


_TEMPLATE = WrapValidator(_as_written)


class CaseTemplate(Contract):
    """Fields of a case. `{{ name }}` in any text takes that value from the row."""

    goal: str | None = None
    """Replaces the row's last user message."""
    follow_ups: Annotated[Texts, _TEMPLATE] = []
    available_tools: Annotated[list[Tool], _TEMPLATE] = []
    seed_data: Annotated[dict[str, Any], _TEMPLATE] = {}
    fixtures: Annotated[list[Fixture], _TEMPLATE] = []
    faults: Annotated[list[Fault], _TEMPLATE] = []
    expected: Annotated[Expected | None, _TEMPLATE] = None
    success_criteria: Annotated[list[Criterion], _TEMPLATE] = []
    forbidden: Annotated[list[Forbidden], _TEMPLATE] = []
    reviewed_by: str | None = None
    behaviours: Annotated[Texts, _TEMPLATE] = []
    risk: Annotated[Risk | None, _TEMPLATE] = None
    slices: Annotated[Slices, _TEMPLATE] = []
    suite: Annotated[Suite | None, _TEMPLATE] = None
    split: Annotated[Split | None, _TEMPLATE] = None


class EvalPlan(CaseTemplate):
    rows: Literal["all", "flagged"] = "all"
    """`flagged` leaves alone the rows that triage takes for text."""
    kind: Literal["text", "task"] | None = None
    """Overrules triage."""
    grader: RegistryGrader | None = None
    """Replaces the old grader."""
    ideal: Texts = []
    """For `grader`, where the rows have no `ideal`."""
    keep_grader: bool = True
    """Whether the reply must still satisfy the old grader."""
    drop: Texts = []
    """The names of a hosted eval's graders to leave out."""
    passing: Texts = []
    """The choices of the old judge that pass."""
    extract: Texts = []
    """Regular expressions, tried on the input and then the ideal. Each named group becomes a value."""
    values: dict[int, dict[str, Any]] = {}
    """More values, by row number."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, entry: Any) -> Any:
        """A drafted key has no value until it is filled in."""
        if isinstance(entry, dict):
            return {key: value for key, value in entry.items() if value is not None or key not in cls.model_fields}
        return {} if entry is None else entry

    @field_validator("extract")
    @classmethod
    def _have_named_groups(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                named = re.compile(pattern).groupindex
            except re.error as error:
                raise ValueError(f"not a regular expression ({error.msg})") from None
            if not named:
                raise ValueError("name the part to take, as in (?P<city>\\w+)")
        return patterns


class MigrationPlan(RootModel[dict[str, EvalPlan]]):
    """For each old eval, by its name, an alias or an eval set."""

    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True)
