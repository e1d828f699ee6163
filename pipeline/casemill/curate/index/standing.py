"""What the decisions and rulings made since the last build do to statuses and holds."""

import sqlite3

import orjson

from casemill.curate.dossier import find_incident, read_dossier, read_ruled
from casemill.curate.holds import LIFTABLE, group_named_in
from casemill.curate.index.words import facets_of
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
    added = index.execute("SELECT record FROM filed EXCEPT SELECT record FROM applied").fetchall()
    removed = index.execute("SELECT record FROM applied EXCEPT SELECT record FROM filed").fetchall()
    index.executemany("INSERT INTO applied VALUES (?)", added)
    index.executemany("DELETE FROM applied WHERE record = ?", removed)

    records = [orjson.loads(row["record"]) for row in (*added, *removed)]
    names = {each.get("incident_id") or each["target"] for each in records}
    if any("target" in each for each in records):
        names |= _settle_holds(index, read_ruled(index))
    found = {row["position"]: row for name in names if (row := find_incident(index, name))}
    for position in progress(sorted(found), "Applying new decisions", "incidents"):
        _assess_again(index, workspace, found[position])


def _settle_holds(index: sqlite3.Connection, ruled: Ruled) -> set[str]:
    """Marks the holds that a ruling settles, and returns the cases whose mark changed."""
    changed = set()
    for case_id, code, reason, eval_name, was_settled in index.execute("SELECT * FROM held").fetchall():
        lifted = code in LIFTABLE and ruled.allows(code, case_id, eval_name, group_named_in(reason))
        if bool(lifted or ruled.retirement(case_id, eval_name)) != was_settled:
            index.execute("UPDATE held SET settled = NOT settled WHERE case_id = ?", (case_id,))
            changed.add(case_id)
    return changed


def _assess_again(index: sqlite3.Connection, workspace: Workspace, row: sqlite3.Row) -> None:
    name = row["incident_id"]
    now = read_dossier(index, workspace, row).assess()
    index.execute("UPDATE incidents SET status = ?, reason = ? WHERE rank = ?", (now.status, now.reason, row["rank"]))
    index.execute("UPDATE finder SET facets = ? WHERE rowid = ?", (facets_of(now.status, row["slices"]), row["rank"]))
    index.executemany(
        "INSERT INTO tallies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET size = size + excluded.size",
        (
            (status, each, change)
            for status, change in ((row["status"], -1), (now.status, 1))
            for each in {"", *row["slices"].split("\n")}
        ),
    )
    index.execute("DELETE FROM held WHERE case_id = ? AND settled = 0", (name,))
    if now.status == "held":
        index.execute("INSERT OR REPLACE INTO held VALUES (?, ?, ?, NULL, 0)", (name, now.code, now.reason))
