"""The inbox, scrubbed, as one batch of what the archive does not have yet."""

from collections import Counter
from collections.abc import Iterable, Iterator

import orjson

from casemill.intake.inbox import read_inbox
from casemill.scrub.archive_index import ArchiveIndex
from casemill.scrub.ids import without_file_names
from casemill.scrub.pending import pending_rows, without_erased
from casemill.scrub.workers import cores, open_workers
from casemill.store.batches import Row, archived, write_batch
from casemill.store.cache import open_cache
from casemill.store.erasures import erased_ids
from casemill.store.errors import CasemillError
from casemill.store.progress import progress
from casemill.store.workspace import Workspace
from casemill_schemas.records import Bundle, Reject


def run(workspace: Workspace) -> dict[str, int]:
    params = workspace.params
    settings = params.scrub.model_dump_json()
    index = ArchiveIndex(archived(workspace, "batch"))
    items = progress(without_erased(_read(workspace), erased_ids(workspace)), "scrub", "records")
    counts = Counter(dict.fromkeys(("incidents", "annotations", "rejects", "replacements"), 0))
    with open_cache(workspace, "scrub", settings) as cache, open_workers(params.workers, settings) as workers:
        write_batch(workspace.table("scrub", "batch"), _counted(pending_rows(items, index, cache, workers), counts))
    return dict(counts)


def _read(workspace: Workspace) -> Iterator[Bundle | Reject]:
    try:
        yield from read_inbox(workspace.inbox, workspace.params.intake, workspace.params.workers.count or cores())
    except CasemillError as error:
        raise CasemillError(without_file_names(str(error), workspace.inbox, workspace.params.scrub)) from None


def _counted(rows: Iterable[Row], counts: Counter[str]) -> Iterator[Row]:
    for row in rows:
        counts[f"{row.kind}s"] += 1
        counts["replacements"] += sum(count for *_, count in orjson.loads(row.scrubbing).get("replacements", ()))
        yield row
