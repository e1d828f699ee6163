"""The inbox's records as scrubbed rows, in their order: from the cache where it has them, else from workers."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import orjson

from casemill.scrub.archive_index import ArchiveIndex, names_of
from casemill.scrub.ids import file_spellings
from casemill.scrub.jobs import Failure, Job
from casemill.scrub.records import Record
from casemill.scrub.workers import Results, Workers
from casemill.store.batches import Row, to_row
from casemill.store.cache import Cache
from casemill.store.canonical import to_json
from casemill.store.chunking import in_chunks
from casemill_schemas.records import Bundle, Reject

CHUNK_BYTES = 4_000_000
_CHUNK_TASKS = 2000


@dataclass
class _Task:
    places: list[tuple[str, Any]]
    """The file and line of each record."""
    is_bundle: bool
    key: bytes
    size: int
    job: Job | None = None
    result: bytes | Failure = b"[]"


def without_erased(items: Iterable[Bundle | Reject], erased: Collection[str]) -> Iterator[Bundle | Reject]:
    for item in items:
        if erased and isinstance(item, Bundle) and any(name in erased for name in names_of(item)):
            for record in _records(item):
                reason = "its incident was erased, and is not imported again"
                yield Reject(file=record["file"], line=record["line"], stage="scrub", reason=reason)
        else:
            yield item


def pending_rows(
    items: Iterable[Bundle | Reject], index: ArchiveIndex, cache: Cache, workers: Workers
) -> Iterator[Row]:
    running: deque[tuple[list[_Task], Results]] = deque()
    tasks = (_task(item, index, cache) for item in items)
    for chunk in in_chunks(tasks, lambda task: task.size, CHUNK_BYTES, _CHUNK_TASKS):
        jobs = [task.job for task in chunk if task.job]
        running.append((chunk, workers.start(jobs) if jobs else list))
        while len(running) > 2 * workers.count:
            yield from _finish(*running.popleft(), cache)
    while running:
        yield from _finish(*running.popleft(), cache)


def _task(item: Bundle | Reject, index: ArchiveIndex, cache: Cache) -> _Task:
    places = [(record["file"], record["line"]) for record in _records(item)]
    try:
        content = _content(item)
    except orjson.JSONEncodeError as error:
        return _Task(places, True, b"", 0, result=Failure(type(error).__name__))
    task = _Task(places, isinstance(item, Bundle), cache.key(content), len(content))
    result = cache.get(task.key)
    if entries := index.entries(item):
        digests = [entry.digest for entry in entries]
        if result and all(Row._make(row).digest in digests for row in orjson.loads(result)):
            return task
        task.key = cache.key(task.key + " ".join(digests).encode())
        result = cache.get(task.key)
    if result:
        task.result = result
    else:
        task.job = Job(content, index.rows(entries))
    return task


def _content(item: Bundle | Reject) -> bytes:
    if not isinstance(item, Bundle):
        return orjson.dumps(item)
    # Positions stand in for lines, so that a record is still known when lines are added above it.
    numbered = [record | {"line": position} for position, record in enumerate(_records(item))]
    return orjson.dumps([numbered[0], numbered[1:]] if item.incident else [None, numbered])


def _finish(chunk: list[_Task], results: Results, cache: Cache) -> Iterator[Row]:
    for task, result in zip([task for task in chunk if task.job], results(), strict=True):
        task.result = result
        if isinstance(result, bytes):
            cache.put(task.key, result)
    for task in chunk:
        if isinstance(task.result, Failure):
            yield from (_failed(*place, task.result) for place in task.places)
        else:
            rows = map(Row._make, orjson.loads(task.result))
            yield from (_with_line(row, task) for row in rows) if task.is_bundle else rows


def _with_line(row: Row, task: _Task) -> Row:
    record = orjson.loads(row.record)
    return row._replace(record=to_json(record | {"line": task.places[record["line"]][1]}))


def _failed(file: str, line: int | None, failure: Failure) -> Row:
    reason = f"scrubbing failed with {failure.error}, so nothing of the record was kept"
    return to_row("reject", Reject(file=file_spellings(file)[1], line=line, stage="scrub", reason=reason), {})


def _records(item: Bundle | Reject) -> list[Record]:
    records = [item] if not isinstance(item, Bundle) else [*filter(None, [item.incident]), *item.annotations]
    return cast(list[Record], records)
