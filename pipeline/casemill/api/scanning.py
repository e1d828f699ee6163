"""Personal identifiers in any texts, with no workspace."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

if TYPE_CHECKING:
    from collections.abc import Iterator

    from casemill.scrub.detect.spans import Span
    from casemill_schemas.params import Params


def scan(texts: Iterable[str], *, params: str | PathLike[str] | None = None, workers: int = 1) -> "list[list[Span]]":
    """For each text, what scrubbing would replace: spans with `start`, `end`, `type` and `score`.

    `params` is a params.yaml whose `scrub` settings apply; by default that of the current workspace, if there is one.
    """
    from casemill.scrub.scanning import scan_texts

    listed = list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
        raise CasemillError('scan takes a list of strings, such as scan(["some text"]).')
    return list(scan_texts(listed, _settings(params).scrub, workers))


def scan_file(path: Path, field: str, params: Path | None) -> "Iterator[list[Span]]":
    """The same for each row of a table's column, on every core, and without holding the table in memory."""
    from casemill.intake.tables import read_column
    from casemill.scrub.scanning import scan_texts
    from casemill.scrub.workers import cores

    settings = _settings(params)
    return scan_texts(read_column(path, field), settings.scrub, settings.workers.count or cores())


def _settings(path: str | PathLike[str] | None) -> "Params":
    from casemill.scrub.scanning import LooseParams
    from casemill.store.documents import load

    if path is not None:
        return load(Path(path), LooseParams, str(path))
    try:
        workspace = Workspace.find(Path())
    except CasemillError:
        return LooseParams()
    return workspace.params
