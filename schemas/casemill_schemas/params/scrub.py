"""What is scrubbed, and where the work runs."""

import re

from pydantic import Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from casemill_schemas.base import Contract, Texts

HASH_PREFIX = "hash:"
HASHED_ENTRY = re.compile(HASH_PREFIX + r"[1-9]\d*-[0-9a-f]{4}-[0-9a-f]{24}")
KEPT_METADATA = frozenset(
    {
        *("answerability", "answerable", "category", "intent", "priority", "status", "tags", "topic"),
        *("channel", "device", "device_type", "language", "locale", "os", "platform"),
        *("permission", "permissions", "plan", "role", "segment", "tier"),
        *("user_group", "user_role", "user_segment", "user_tier"),
        *("app_version", "corpus_revision", "env", "environment", "model", "prompt", "prompt_version", "release"),
    }
)


class ScrubParams(Contract):
    allow: Texts = []
    """Values that are never replaced, as text or as hashes."""
    deny: Texts = []
    """Values that are always replaced. Give personal ones as hashes."""
    metadata: SkipJsonSchema[Texts] = []
    """Metadata keys to keep besides the default ones. Filled from `intake.metadata`."""
    recognizers: list[dict[str, object]] = []
    """More recognizers, in Presidio's YAML form."""
    model: str | None = None
    """A spaCy or transformer model that also looks for names."""

    def keeps(self, metadata_key: str) -> bool:
        """In any spelling, such as userGroup. Keeping `client` keeps `client.os` as well."""
        steps = _plain_key(metadata_key).split(".")
        kept = KEPT_METADATA.union(map(_plain_key, self.metadata))
        return any(".".join(steps[: last + 1]) in kept for last in range(len(steps)))

    @field_validator("allow", "deny")
    @classmethod
    def _can_match(cls, entries: list[str]) -> list[str]:
        for number, entry in enumerate(entries, 1):
            if entry.startswith((HASH_PREFIX, "sha256:")) and not HASHED_ENTRY.fullmatch(entry):
                raise ValueError(f"entry {number} is not a hash as `casemill hash` prints it")
            if not any(character.isalnum() for character in entry):
                raise ValueError(f"entry {number} has no letter or digit")
        return entries


def _plain_key(key: str) -> str:
    return re.sub(r"[ -]|(?<=[a-z])(?=[A-Z])", "_", key).lower()


class WorkerParams(Contract):
    count: int | None = Field(None, ge=1)
    """Local processes; one for each core when left out."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of local ones."""
