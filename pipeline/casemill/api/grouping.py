"""Duplicates in any table, with no workspace."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from casemill.store.errors import CasemillError


def dupes(
    path: str | PathLike[str],
    field: str,
    *,
    threshold: float = 0.8,
    against: str | PathLike[str] | None = None,
    against_field: str | None = None,
) -> Iterator[dict[str, Any]]:
    """For each row: `row`, `group` (its first near-duplicate) and `duplicate_of` (the row it repeats exactly).

    With `against`, only the rows that appear in that file: `row`, `against_row` and `similarity`.
    """
    from casemill.intake.tables import read_column

    if not 0.5 <= threshold <= 1:
        raise CasemillError("The threshold must lie between 0.5 and 1.")
    texts = list(read_column(Path(path), field))
    if against is not None:
        from casemill.dataset.dedupe.against import texts_of
        from casemill.dataset.dedupe.appearances import appearances

        found = appearances(texts, texts_of(Path(against), against_field), threshold)
        return ({"row": row, "against_row": place, "similarity": similarity} for row, place, similarity in found)

    from casemill.dataset.dedupe.texts import find_duplicates

    rows = enumerate(zip(*find_duplicates(texts, threshold), strict=True))
    return ({"row": row, "group": group, "duplicate_of": earlier} for row, (group, earlier) in rows)
