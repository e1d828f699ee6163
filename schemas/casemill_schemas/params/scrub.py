"""What is scrubbed, and where the work runs."""

from pydantic import Field

from casemill_schemas.base import Contract, Texts


class ScrubParams(Contract):
    allow: Texts = []
    """Values that are never replaced, as text or as hashes."""
    deny: Texts = []
    """Values that are always replaced. Give personal ones as hashes."""
    recognizers: list[dict[str, object]] = []
    """More recognizers, in Presidio's YAML form."""
    model: str | None = None
    """A spaCy or transformer model that also looks for names."""


class WorkerParams(Contract):
    count: int | None = Field(None, ge=1)
    """Local processes; one for each core when left out."""
