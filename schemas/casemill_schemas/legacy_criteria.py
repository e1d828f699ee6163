"""Criteria that keep the verdicts of old OpenAI Evals graders."""

from typing import Literal

from pydantic import Field

from casemill_schemas.base import Contract, Texts

Fidelity = Literal["exact", "approximate", "not_carried"]
RegistryGrader = Literal["Match", "Includes", "FuzzyMatch", "JsonMatch", "JsonValidator", "Translate"]
Operation = Literal["eq", "ne", "like", "ilike"]
Metric = Literal["fuzzy_match", "bleu", "gleu", "rouge_1", "rouge_2", "rouge_3", "rouge_4", "rouge_5", "rouge_l"]


class LegacyCriterion(Contract):
    """An old deterministic grader, applied to the agent's first reply with no normalisation of ours."""

    type: Literal["legacy"]
    grader: Literal[RegistryGrader, "string_check", "text_similarity"]
    name: str | None = None
    """What a hosted eval called it."""
    ideal: Texts = []
    """Any one is enough. For a hosted grader, its reference."""
    ignore_case: bool = False
    """For Includes."""
    input: str = "{output_text}"
    """For a hosted grader: what is compared. Here and in its reference, `{{` and `}}` stand for plain braces."""
    operation: Operation = "eq"
    metric: Metric = "fuzzy_match"
    threshold: float = 0.5
    fidelity: Fidelity


class OpaqueCriterion(Contract):
    """A grader that was not carried over. Its source is inert text, and it never passes."""

    type: Literal["opaque"]
    grader: str
    name: str | None = None
    source: str = ""
    fidelity: Fidelity


class ChoiceJudge(Contract):
    """A migrated judge prompt, whose answer is one of a few choices or, without choices, a number."""

    messages: list[dict[str, str]] = Field(min_length=1)
    """`{output_text}` stands for the agent's reply, `{{` and `}}` for plain braces."""
    choices: Texts = []
    passing: Texts = []
    scores: dict[str, float] = {}
    threshold: float | None = None
    """Without choices: the least number that passes."""
    answer_last: bool = False
    """The judge reasons first, so its reply is read from the last line up."""
    match: Literal["starts_or_endswith", "exact", "endswith", "include", "label"] = "starts_or_endswith"
