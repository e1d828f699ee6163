"""Batches of scrubbed records: what `scrub` writes, and what the archive keeps."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson
import polars as pl

from casemill.store.canonical import fingerprint, to_json
from casemill.store.errors import CasemillError
from casemill.store.tables import row_groups, table_writer
from casemill.store.workspace import Workspace

ROW_GROUP_BYTES = 8_000_000


class Row(NamedTuple):
    """One record. Only an incident has messages and tools; `record` holds its other keys."""

    kind: Literal["incident", "annotation", "reject"]
    incident_id: str | None
    digest: str  # of the scrubbed content, wherever the record stood
    messages: str | None
    tools: str | None
    record: str
    scrubbing: str  # a JSON object: what the scrubber notes about its own work


def to_row(
    kind: Literal["incident", "annotation", "reject"], record: Mapping[str, Any], scrubbing: Mapping[str, Any]
) -> Row:
    rest = {key: value for key, value in record.items() if key not in ("messages", "tools")}
    provenance = () if kind == "reject" else ("file", "line", "records")
    digest = fingerprint({key: value for key, value in record.items() if key not in provenance})
    messages, tools = (to_json(record[key]) if kind == "incident" else None for key in ("messages", "tools"))
    return Row(kind, record.get("incident_id"), digest, messages, tools, to_json(rest), to_json(scrubbing))


def record_of(messages: str | None, tools: str | None, record: str) -> Any:
    """The incident, annotation or reject that these cells hold."""
    whole = orjson.loads(record)
    if messages is not None and tools is not None:
        whole.update(messages=orjson.loads(messages), tools=orjson.loads(tools))
    return whole


def write_batch(path: Path, rows: Iterable[Row]) -> None:
    schema = dict.fromkeys(Row._fields, pl.String)
    with table_writer(path, schema) as append:
        for part in in_parts(rows, ROW_GROUP_BYTES):
            append(pl.DataFrame(part, schema=schema, orient="row"))


def in_parts(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    """Runs of rows with about `size` characters of text."""
    part, filled = [], 0
    for row in rows:
        part.append(row)
        filled += len(row.messages or "") + len(row.tools or "") + len(row.record)
        if filled >= size:
            yield part
            part, filled = [], 0
    if part:
        yield part


def read_batch(path: Path) -> Iterator[Row]:
    for part in row_groups(path):
        yield from map(Row._make, part.iter_rows())


def content_name(prefix: str, path: Path, suffix: str = ".parquet") -> str:
    """The name under which the archive keeps this file."""
    with path.open("rb") as file:
        return f"{prefix}-{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}{suffix}"


def archived(workspace: Workspace, prefix: str) -> list[Path]:
    """The archive's files of one kind, each checked against the hash in its name.

    Pointers decide what belongs: after a checkout, files of other commits are still on disk.
    """
    paths = [pointer.with_suffix("") for pointer in sorted(workspace.archive.glob(f"{prefix}-*.dvc"))]
    for path in paths:
        name = workspace.relative(path)
        if not path.is_file():
            raise CasemillError(f"{name} is missing. Fetch it with `dvc pull {name}`.")
        if content_name(prefix, path, path.suffix) != path.name:
            raise CasemillError(
                f"{name} is damaged: its content does not match the hash in its name. "
                f"Restore it with `git checkout -- {name}.dvc && dvc pull --force {name}`."
            )
    return paths
