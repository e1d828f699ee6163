"""What git records of a release and of an erasure. Neither holds any message."""

from typing import Any

from pydantic import ConfigDict

from casemill_schemas.base import Contract


class Release(Contract):
    """A release's manifest: `data/versions/NAME.json`, and the same bytes in `data/versions/NAME/manifest.json`."""

    # A later casemill may add keys without changing the format.
    model_config = ConfigDict(extra="ignore")

    format_version: int
    casemill_version: str
    name: str
    number: int
    """Its place in the line of releases. A reissue keeps the number of the version that it replaces."""
    digest: str
    parent: str | None = None
    reissue_of: str | None = None
    released_at: str
    released_by: str
    reason: str | None = None
    inputs: dict[str, str]
    """Every file in `data/archive/` that it was built from, with its MD5 as DVC knows it."""
    files: dict[str, str]
    """The MD5 of each other file in its folder."""
    params: dict[str, Any]
    tools: dict[str, str]
    """The versions of the libraries that built it."""
    counts: dict[str, Any]
    changes: dict[str, int]
    """Cases added, changed and retired since its parent."""

    @property
    def first_name(self) -> str:
        """The name under which it was released, before any erase."""
        return self.name.rpartition("-r")[0] if self.reissue_of else self.name


class Erasure(Contract):
    """`data/archive/erased-*.yaml`. It keeps an incident from being imported again."""

    incident_id: str
    aliases: list[str] = []
    erased_by: str
    reason: str
    time: str
    marks: list[str] = []
    """Short hashes that tell its stored copies from another workspace's incident with the same id."""
    reissued: dict[str, str] = {}
    """Each withdrawn version, and the one that replaces it."""

    @property
    def ids(self) -> frozenset[str]:
        return frozenset([self.incident_id, *self.aliases])
