"""What is scrubbed, and where the work runs."""

import re

from pydantic import Field, field_validator

from casemill_schemas.base import Contract, Texts

HASH_PREFIX = "hash:"
HASHED_ENTRY = re.compile(HASH_PREFIX + r"[1-9]\d*-[0-9a-f]{4}-[0-9a-f]{24}")


class ScrubParams(Contract):
    allow: Texts = []
    """Values that are never replaced, as text or as hashes."""
    deny: Texts = []
    """Values that are always replaced. Give personal ones as hashes."""
    metadata: Texts = []
    """Metadata keys to keep besides the default ones. Their values are still scrubbed."""
    recognizers: list[dict[str, object]] = []
    """More recognizers, in Presidio's YAML form."""
    model: str | None = None
    """A spaCy or transformer model that also looks for names."""

    @field_validator("allow", "deny")
    @classmethod
    def _can_match(cls, entries: list[str]) -> list[str]:
        for number, entry in enumerate(entries, 1):
            if entry.startswith((HASH_PREFIX, "sha256:")) and not HASHED_ENTRY.fullmatch(entry):
                raise ValueError(f"entry {number} is not a hash as `casemill hash` prints it")
            if not any(character.isalnum() for character in entry):
                raise ValueError(f"entry {number} has no letter or digit")
        return entries


class WorkerParams(Contract):
    count: int | None = Field(None, ge=1)
    """Local processes; one for each core when left out."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of local ones."""
