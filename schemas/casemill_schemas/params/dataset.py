"""How cases are grouped, tagged, split and audited."""

from pydantic import Field

from casemill_schemas.base import Contract


class DedupeParams(Contract):
    threshold: float = Field(0.8, gt=0, le=1)
    """The trigram Jaccard similarity from which two requests share a group."""


class SliceParams(Contract):
    rules: dict[str, str] = {}
    """Your own slices: `dimension:value`, and the SQL predicate that selects it."""


class SplitParams(Contract):
    holdout: float = Field(0.2, ge=0, le=1)
    """The share of groups kept out of `dev`."""


class CoverageParams(Contract):
    targets: dict[str, int] = {}
    """The least number of cases wanted in each `dimension:value`."""
