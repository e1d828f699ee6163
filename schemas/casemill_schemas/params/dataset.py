"""How cases are grouped, tagged, split and audited."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from casemill_schemas.base import Contract, Slice, Texts

Dimension = Annotated[str, Field(pattern=r"^[^:\s][^:]*$")]
Count = Annotated[int, Field(ge=0)]


def _empty_if_blank(value: Any) -> Any:
    return {} if value is None else value


_MayBeBlank = BeforeValidator(_empty_if_blank)


class DedupeParams(Contract):
    threshold: float = Field(0.8, ge=0.5, le=1)
    """The trigram Jaccard similarity from which two requests share a group."""


class SliceParams(Contract):
    rules: Annotated[dict[Slice, str], _MayBeBlank] = {}
    """Your own slices: `dimension:value`, and the SQL predicate that selects it."""
    metadata: Annotated[dict[Dimension, Texts], _MayBeBlank] = {}
    """A dimension, and the metadata keys that give its value. The first key that is present wins."""


class SplitParams(Contract):
    holdout: float = Field(0.2, ge=0, le=1)
    """The share of groups kept out of `dev`."""


class CoverageParams(Contract):
    targets: Annotated[dict[Slice, Count], _MayBeBlank] = {}
    """The least number of cases wanted in each `dimension:value`. `dimension:*` stands for each of its values."""
    recent_days: int = Field(30, ge=1)
    """Drift looks at the incidents of this many days, counted back from the newest."""
