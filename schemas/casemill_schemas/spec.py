"""`data/spec.yaml`: what the agent must do, and what it need not."""

from collections import Counter

from pydantic import field_validator

from casemill_schemas.base import Contract, Risk, Texts


class Behaviour(Contract):
    id: str
    statement: str
    scope: str | None = None
    risk: Risk | None = None
    owner: str | None = None
    judged_by: str | None = None


class Spec(Contract):
    behaviours: list[Behaviour] = []
    non_goals: Texts = []

    @field_validator("behaviours")
    @classmethod
    def _ids_are_unique(cls, behaviours: list[Behaviour]) -> list[Behaviour]:
        if repeated := [name for name, count in Counter(each.id for each in behaviours).items() if count > 1]:
            raise ValueError(f"the id {repeated[0]} is used twice")
        return behaviours
