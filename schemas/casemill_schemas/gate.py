"""`data/gate.yaml`: what a candidate must meet before it is released."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from casemill_schemas.base import Contract, SettingsFile, Slices, Texts

Share = Annotated[float, Field(ge=0, le=1)]
Stated = Annotated[str, Field(pattern=r"\S")]


class Rule(Contract):
    owner: Stated
    reason: Stated
    slices: Slices = []
    """The rule covers the cases that are in all of these. Without any, it covers every case."""


class Invariant(Rule):
    """No trial may fail, whatever the baseline did."""

    criteria: list[
        Literal[
            "forbidden",
            "text",
            "reply",
            "number",
            "json_schema",
            "citations",
            "no_personal_data",
            "tool_call",
            "tool_order",
            "only_expected_writes",
            "handoff",
            "exit_reason",
            "state",
            "budget",
            "judge",
            "legacy",
        ]
    ] = []
    """Count only failures of these types of criterion. `forbidden` stands for that whole section."""


class Floor(Rule):
    """Task success must hold up."""

    max_drop: Share | None = None
    """How far it may fall below the baseline's: 0.02 is two points."""
    min_success: Share | None = None
    max_newly_broken: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if {self.max_drop, self.min_success, self.max_newly_broken} == {None}:
            raise ValueError("give max_drop, min_success or max_newly_broken")
        return self


class Limit(Rule):
    """What a trial spends, on average or at the 95th percentile, must stay within bounds."""

    metric: Literal["cost", "tokens", "steps", "latency", "latency_p95"]
    max: float | None = Field(None, ge=0)
    max_increase: float | None = Field(None, ge=0)
    """Over the baseline: 0.2 is 20%."""

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.max is None and self.max_increase is None:
            raise ValueError("give max or max_increase")
        return self


class Waiver(Rule):
    """Exempts cases from one of the two rules that always apply."""

    rule: Literal["high_risk", "missing_results"]
    cases: Texts = []
    """Only these case ids."""


class JudgeTrust(Contract):
    """What `casemill calibrate` must have shown before a judge's verdicts count."""

    min_labels: int = Field(30, ge=1)
    min_kappa: float = Field(0.6, gt=0, le=1)
    """Between the two reviewers, and between the judge and their consensus."""


class Gate(SettingsFile):
    invariants: list[Invariant] = []
    floors: list[Floor] = []
    limits: list[Limit] = []
    waivers: list[Waiver] = []
    judge: JudgeTrust = JudgeTrust()


class Agreement(Contract):
    reviewed_twice: int
    reviewers_agree: int
    reviewer_kappa: float | None
    labels: int
    """Those on which the reviewers agree. The judge is measured against these."""
    true_pass: int
    false_pass: int
    false_fail: int
    true_fail: int
    no_verdict: int
    judge_kappa: float | None


class CalibrationRecord(Contract):
    """`data/calibration/<judge>.json`, as `casemill calibrate` writes it."""

    model: str
    rubrics: dict[str, Agreement]
    """By rubric version."""
