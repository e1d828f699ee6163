"""Names, authors and times of the files that curators add to `data/cases/`."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from casemill.store.documents import to_yaml
from casemill.store.errors import CasemillError
from casemill.store.git import user_name
from casemill.store.workspace import Workspace

_LONGEST_PART = 60


def file_for(workspace: Workspace, folder: str, *parts: str) -> Path:
    """A path that no other parts share, also on a disk that ignores letter case."""
    return workspace.cases / folder / f"{'--'.join(map(_safe, parts))}.yaml"


def _safe(part: str) -> str:
    plain = re.sub("[^a-z0-9_]+", "-", part.lower())[:_LONGEST_PART].strip("-")
    return part if plain == part else f"{plain}~{hashlib.sha256(part.encode()).hexdigest()[:8]}".lstrip("~")


def author(workspace: Workspace, stated: str | None) -> str:
    if name := (stated or "").strip() or user_name(workspace.root):
        return name
    raise CasemillError("A decision needs a name. Give --reviewer NAME, or set one with `git config user.name NAME`.")


def time_after(earlier: Iterable[str | None] = ()) -> str:
    """Now, unless a colleague's clock ran ahead: a decision must be later than those that it replaces."""
    moment = datetime.now(UTC)
    for text in earlier:
        with suppress(ValueError):
            moment = max(moment, datetime.fromisoformat(text or "").astimezone(UTC) + timedelta(seconds=1))
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def file_text(record: BaseModel) -> str:
    return to_yaml(record.model_dump(exclude_defaults=True))
