"""Criteria that keep the verdicts of old OpenAI Evals graders."""

from typing import Any, Literal

from casemill_schemas.base import Contract

Fidelity = Literal["exact", "approximate", "not_carried"]


class LegacyCriterion(Contract):
    """An old deterministic grader, applied to the first reply with no normalisation of ours."""

    type: Literal["legacy"]
    grader: str
    ideal: list[str] = []
    args: dict[str, Any] = {}
    fidelity: Fidelity = "exact"


class OpaqueCriterion(Contract):
    """A grader that was not carried over. Its source is inert text, and it never passes."""

    type: Literal["opaque"]
    grader: str
    source: str = ""
    fidelity: Fidelity = "not_carried"


class ChoiceJudge(Contract):
    """A migrated judge prompt, whose answer is one of a few choices."""

    messages: list[dict[str, str]]
    choices: list[str] = []
    passing: list[str] = []
