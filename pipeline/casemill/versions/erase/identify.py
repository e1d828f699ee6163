"""Every id under which the incident to erase is stored."""

from collections.abc import Collection, Iterable
from pathlib import Path

import orjson

from casemill.scrub.ids import id_spellings
from casemill.store.erasures import erasures
from casemill.store.errors import CasemillError
from casemill.store.releases import released
from casemill.store.tables import read_table
from casemill.store.workspace import Workspace
from casemill_schemas.records import Incident
from casemill_schemas.release import Erasure


def identify(workspace: Workspace, asked: Erasure, batches: Iterable[Path]) -> Erasure:
    """With the id as it is stored, its other names, and the incidents that were made from its case."""
    spellings = set(id_spellings(asked.incident_id))
    for earlier in erasures(workspace):
        if spellings & earlier.ids:
            return earlier
    rows = [row for path in batches for row in read_table(path, ["kind", "incident_id", "record"]).iter_rows()]
    incidents: list[Incident] = [orjson.loads(record) for kind, _, record in rows if kind == "incident"]
    known = {each["incident_id"] for each in incidents}
    name, *others = sorted(
        spellings & known
        or {each["incident_id"] for each in incidents if spellings.intersection(each.get("aliases", ()))}
        or spellings.intersection(name for _, name, _ in rows)
        or [asked.incident_id]
    )
    if others:
        raise CasemillError(f"{asked.incident_id} names several incidents: {', '.join([name, *others])}. Erase each.")
    written = _case_ids(workspace) - known - _ids(workspace.table("validate", "incidents"), "incident_id")
    if name in written:
        raise CasemillError(f"{name} is an authored or migrated case, and no incident. Use `casemill retire {name}`.")

    ids = {name}
    while more := _made_from(incidents, ids) - ids:
        ids |= more
    aliases = {alias for each in incidents if each["incident_id"] in ids for alias in each.get("aliases", ())}
    # A ticket may also name an incident that stays.
    shared = {alias for each in incidents if each["incident_id"] not in ids for alias in each.get("aliases", ())}
    ids |= aliases - shared - known - written
    return asked.model_copy(update={"incident_id": name, "aliases": sorted(ids - {name})})


def _made_from(incidents: Iterable[Incident], ids: Collection[str]) -> set[str]:
    return {each["incident_id"] for each in incidents if str(each.get("metadata", {}).get("from_case")) in ids}


def _case_ids(workspace: Workspace) -> set[str]:
    folders = [workspace.dataset, *(workspace.versions / each.name for each in released(workspace))]
    return {name for folder in folders for name in _ids(folder / "cases.parquet", "case_id")}


def _ids(path: Path, column: str) -> set[str]:
    return set(read_table(path, [column])[column]) if path.exists() else set()
