"""What grading says."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Outcome = Literal["pass", "fail", "could_not_run"]


class Check(NamedTuple):
    """Whether what a criterion describes is so. None when that cannot be told."""

    holds: bool | None
    reason: str
    step: int | None = None


class Verdict(NamedTuple):
    section: Literal["success_criteria", "forbidden"]
    position: int
    type: str
    outcome: Outcome
    reason: str
    step: int | None


def overall(verdicts: Iterable[Verdict]) -> Outcome:
    """A pass needs at least one criterion, and every criterion to have run."""
    outcomes = {verdict.outcome for verdict in verdicts}
    if "fail" in outcomes:
        return "fail"
    return "pass" if outcomes == {"pass"} else "could_not_run"
