"""What the decisions and rulings made since the last build do to statuses and holds."""

import sqlite3
from collections.abc import Iterator
from itertools import chain

import orjson

from casemill.curate.dossier import find_incident, read_dossier, read_ruled
from casemill.curate.holds import LIFTABLE, Held
from casemill.curate.index.words import facets_of, lines
from casemill.dataset.assemble.assess import Assessment
from casemill.dataset.authored import Ruled, decisions_in
from casemill.store.progress import progress
from casemill.store.workspace import Workspace
from casemill_schemas.review import Decision


def read_file(index: sqlite3.Connection, workspace: Workspace, name: str) -> None:
    for each in decisions_in(workspace.root / name, name):
        incident_id = None
        if isinstance(each, Decision):
            incident = find_incident(index, each.incident_id)
            incident_id = incident["incident_id"] if incident else each.incident_id
        record = each.model_dump_json(exclude_defaults=True)
        index.execute("INSERT INTO filed VALUES (?, ?, ?)", (name, incident_id, record))


def apply_changes(index: sqlite3.Connection, workspace: Workspace) -> None:
    added, removed = _differences(index, "applied")
    index.executemany("INSERT INTO applied VALUES (?)", added)
    index.executemany("DELETE FROM applied WHERE record = ?", removed)

    records = [orjson.loads(row["record"]) for row in (*added, *removed)]
    names = {each.get("incident_id") or each["target"] for each in records}
    if any("target" in each for each in records):
        names |= _settle_holds(index, read_ruled(index))
    found = {row["position"]: row for name in names if (row := find_incident(index, name))}
    since_build = chain(*_differences(index, "seen_by_build"))
    decided_anew = {orjson.loads(row["record"]).get("incident_id") for row in since_build}
    for position in progress(sorted(found), "Applying new decisions", "incidents"):
        row = found[position]
        _set_status(index, row, _status_now(index, workspace, row, row["incident_id"] in decided_anew))


def _differences(index: sqlite3.Connection, table: str) -> Iterator[list[sqlite3.Row]]:
    """The records that only the files have, then those that only the table has."""
    for first, second in (("filed", table), (table, "filed")):
        yield index.execute(f"SELECT record FROM {first} EXCEPT SELECT record FROM {second}").fetchall()


def _settle_holds(index: sqlite3.Connection, ruled: Ruled) -> set[str]:
    """Marks the holds that a ruling settles, and returns the cases whose mark changed."""
    changed = set()
    for *cells, was_settled in index.execute("SELECT * FROM held").fetchall():
        held = Held(*cells)
        lifted = held.code in LIFTABLE and ruled.allows(held.code, held.case_id, held.eval, held.group)
        if bool(lifted or ruled.retirement(held.case_id, held.eval)) != was_settled:
            index.execute("UPDATE held SET settled = NOT settled WHERE case_id = ?", (held.case_id,))
            changed.add(held.case_id)
    return changed


def _status_now(index: sqlite3.Connection, workspace: Workspace, row: sqlite3.Row, decided_anew: bool) -> Assessment:
    now = read_dossier(index, workspace, row).assess()
    compared = index.execute(
        "SELECT code, reason FROM compared WHERE case_id = :name "
        "AND NOT EXISTS (SELECT 1 FROM held WHERE case_id = :name AND settled)",
        {"name": row["incident_id"]},
    ).fetchone()
    return Assessment("held", *compared) if compared and now.status == "promoted" and not decided_anew else now


def _set_status(index: sqlite3.Connection, row: sqlite3.Row, now: Assessment) -> None:
    name = row["incident_id"]
    index.execute("UPDATE incidents SET status = ?, reason = ? WHERE rank = ?", (now.status, now.reason, row["rank"]))
    index.execute("UPDATE finder SET facets = ? WHERE rowid = ?", (facets_of(now.status, row["slices"]), row["rank"]))
    index.executemany(
        "INSERT INTO tallies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET size = size + excluded.size",
        (
            (status, each, change)
            for status, change in ((row["status"], -1), (now.status, 1))
            for each in ("", *lines(row["slices"]))
        ),
    )
    index.execute("DELETE FROM held WHERE case_id = ? AND settled = 0", (name,))
    if now.status == "held":
        index.execute("INSERT OR REPLACE INTO held VALUES (?, ?, ?, NULL, 0)", (name, now.code, now.reason))
