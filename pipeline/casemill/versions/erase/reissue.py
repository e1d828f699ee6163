"""A released version without an erased incident, and otherwise as it was."""

from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from casemill.dataset.digest import combine, row_digests
from casemill.store.batches import content_name
from casemill.store.dvc import md5_of
from casemill.store.tables import read_table, row_groups, table_writer, write_table
from casemill.store.workspace import Workspace
from casemill.versions import pins, publish
from casemill.versions.history import HISTORY_FILE, count_changes
from casemill_schemas.release import Erasure, Release
from casemill_schemas.tables import PLACEMENTS


def without_rows(source: Path, target: Path, key: str, ids: Collection[str]) -> None:
    with table_writer(target, pl.scan_parquet(source, glob=False).collect_schema()) as append:
        for part in row_groups(source):
            append(part.filter(~pl.col(key).is_in(list(ids)).fill_null(False)))


def reissue(
    workspace: Workspace, old: Release, erasure: Erasure, cleaned: Mapping[str, dict[str, Path]], folder: Path
) -> dict[str, Path]:
    """Fill `folder`, and return the new file for the archive. `cleaned` has what replaces each batch.

    The stored cases are filtered and not rebuilt, so the others stay the same whichever casemill is installed.
    """
    ids = list(erasure.ids)
    source = workspace.versions / old.name
    digests = _write_cases(source / "cases.parquet", folder / "cases.parquet", ids)
    history = read_table(source / HISTORY_FILE).filter(~pl.col("case_id").is_in(ids)).update(digests, on="case_id")
    write_table(folder / HISTORY_FILE, history)

    placements = folder.with_name(f"{folder.name}.parquet")
    cases = read_table(folder / "cases.parquet", [*PLACEMENTS.columns, "source", "kind"])
    write_table(placements, cases.select(list(PLACEMENTS.columns)))
    fixed = {content_name(pins.FIXED_PLACEMENTS, placements): placements}
    added = fixed | {new: path for name in cleaned.keys() & old.inputs.keys() for new, path in cleaned[name].items()}
    kept = {
        name: md5
        for name, md5 in old.inputs.items()
        if name not in cleaned and not name.startswith(pins.FIXED_PLACEMENTS)
    }
    counts = {name: dict(cases[name].value_counts().iter_rows()) for name in ("split", "suite", "source", "kind")}
    changes = {
        "name": erasure.reissued[old.name],
        "reissue_of": old.name,
        "parent": erasure.reissued.get(old.parent or "", old.parent),
        "digest": combine([digests["digest"]]),
        "released_at": erasure.time,
        "released_by": erasure.erased_by,
        "reason": f"{old.name} without the erased incident {erasure.incident_id}: {erasure.reason}",
        "inputs": kept | {name: md5_of(path) for name, path in added.items()},
        "counts": old.counts | counts | {"cases": cases.height},
        "changes": count_changes(history),
    }
    publish.seal(folder, old.model_copy(update=changes))
    return fixed


def _write_cases(source: Path, target: Path, ids: list[str]) -> pl.DataFrame:
    """Returns each case's digest. A case that the incident was merged into loses it as an origin."""
    origins = pl.col("origins").list.filter(~pl.element().is_in([f"incident:{name}" for name in ids]))
    digests = [pl.DataFrame(schema={"case_id": pl.String, "digest": pl.String})]
    with table_writer(target, pl.scan_parquet(source, glob=False).collect_schema()) as append:
        for part in row_groups(source):
            cases = part.filter(~pl.col("case_id").is_in(ids)).with_columns(origins)
            append(cases)
            digests.append(cases.select("case_id", row_digests(cases)))
    return pl.concat(digests)
