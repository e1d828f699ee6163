"""Which incident an id in an annotation, a score or a ticket names."""

import sqlite3
from collections import defaultdict


def resolve_targets(db: sqlite3.Connection) -> None:
    """Tickets join the traces that they name first, so that a note on a ticket finds the trace."""
    mentioned = _incidents_named(db, "SELECT target FROM mentions", "reader != 'ticket'")
    joins: defaultdict[str, set[str]] = defaultdict(set)
    for ticket, name in db.execute("SELECT key, target FROM mentions").fetchall():
        joins[ticket].update(filter(None, [mentioned.get(name)]))
    for ticket, incidents in joins.items():
        _join(db, ticket, sorted(incidents))
    db.executemany(
        "INSERT INTO targets VALUES (?, ?)", _incidents_named(db, "SELECT target FROM notes", "true").items()
    )


def _join(db: sqlite3.Connection, ticket: str, incidents: list[str]) -> None:
    """A ticket about several incidents belongs to the first. The others note its id, which keeps them in one split."""
    if incidents:
        db.execute("INSERT OR IGNORE INTO owners VALUES (?, ?)", (ticket, incidents[0]))
    for incident in incidents[1:]:
        db.execute(
            "INSERT INTO notes VALUES (?, 'facts', CAST(json_object('ticket_ids', json_array(?)) AS BLOB), 0, 0)",
            (incident, ticket),
        )


def _incidents_named(db: sqlite3.Connection, names: str, among: str) -> dict[str, str]:
    """An id of a record comes before that of a step or session, and an exact id before one that was retyped."""
    wanted = {name for (name,) in db.execute(names)}
    if not wanted:
        return {}
    found = dict(db.execute(f"SELECT key, min(incident) FROM owned WHERE {among} AND key IN ({names}) GROUP BY key"))
    if not (wanted := wanted - found.keys()):
        return found
    retyped = {_plain(name) for name in wanted}
    exact: defaultdict[str, set[str]] = defaultdict(set)
    alike: defaultdict[str, set[str]] = defaultdict(set)
    for incident, key, session, aliases in db.execute(
        f"SELECT incident, key, session, aliases FROM owned WHERE {among}"
    ):
        for name in wanted.intersection([session, *aliases.split("\n")]):
            exact[name].add(incident)
        if (plain := _plain(key)) in retyped:
            alike[plain].add(incident)
    for name in wanted:
        if len(incidents := exact.get(name) or alike.get(_plain(name), set())) == 1:
            found[name] = min(incidents)
    return found


def _plain(name: str) -> str:
    """Without what spreadsheets and tools change: letter case, a UUID's dashes, and leading zeros."""
    name = name.casefold()
    return name.lstrip("0") if name.isdigit() else name.replace("-", "") if len(name) == 36 else name
