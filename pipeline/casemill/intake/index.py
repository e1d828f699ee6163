"""Where each piece of the inbox lies, and which incident it belongs to.

The index is a temporary file without a name, so raw text outlives no process and memory stays flat.
"""

import sqlite3
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby, starmap
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import Struct, msgpack

from casemill.intake.parsing import encode
from casemill.intake.pieces import Note, Part, Record
from casemill.intake.places import Segment, segments_of
from casemill.intake.targets import resolve_targets

Rows = dict[str, list[tuple[Any, ...]]]
"""By table."""


class Stored(Struct, array_like=True, gc=False):
    """A part, as the second reading finds it."""

    key: str
    reader: str
    line: int
    session: str | None
    is_chained: bool
    segments: list[Segment]
    facts: list[bytes] = []  # what its own record says of the incident
    file: int = 0


class StoredNote(Struct, gc=False):
    target: str
    kind: str
    value: bytes
    file: int
    line: int


class Packed(NamedTuple):
    """All that the index has of one incident."""

    incident_id: str
    rows: list[tuple[int, int, bytes]]  # a file, the lines before a stretch of it, and that stretch's parts
    notes: list[StoredNote]
    readers: set[str]
    size: int

    def files(self) -> set[int]:
        return {file for file, _, _ in self.rows} | {note.file for note in self.notes}

    def parts(self) -> Iterator[Stored]:
        for file, before, parts in self.rows:
            for part in _decode_parts(parts):
                part.file = file
                part.line += before
                yield part


_decode_parts = msgpack.Decoder(list[Stored]).decode


class Entries:
    """Rows for the index. The parts of a trace share one, since a row costs more than a span."""

    def __init__(self) -> None:
        self._rows: Rows = {"parts": [], "links": [], "mentions": [], "notes": []}
        self._traces: dict[tuple[Any, ...], tuple[list[Stored], list[str], list[float]]] = {}
        self._last: Stored | None = None

    def add_part(self, part: Part, record: Record) -> None:
        shared = part.key, part.reader, part.session, part.user
        stored, aliases, times = self._traces.get(shared) or self._traces.setdefault(shared, ([], [], []))
        segments = segments_of(part.value, record)
        self._last = Stored(part.key, part.reader, record.line, part.session, bool(part.links), segments)
        stored.append(self._last)
        aliases += part.aliases
        if part.time is not None:
            times.append(part.time)
        if part.links:
            self._rows["links"] += [(link, part.previous or "", part.key) for link in part.links]
        if part.mentions:
            self._rows["mentions"] += [(part.key, name) for name in part.mentions]

    def add_note(self, note: Note, line: int) -> None:
        last = self._last
        if last and (note.kind, note.target, line) == ("facts", last.key, last.line):
            last.facts.append(encode(note.value))
        else:
            self._rows["notes"].append((note.target, note.kind, encode(note.value), line))

    def rows(self) -> Rows:
        for shared, (stored, aliases, times) in self._traces.items():
            size = sum(len(each) if isinstance(each, bytes) else each[1] for part in stored for each in part.segments)
            self._rows["parts"].append(
                (*shared, min(times, default=None), "\n".join(aliases), size, msgpack.encode(stored))
            )
        return self._rows


class Index:
    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_script("index.sql"))

    def close(self) -> None:
        self._db.close()

    def add(self, rows: Rows, file: int, before: int) -> None:
        """The rows' lines are counted from the one after `before`."""
        insert = self._db.executemany
        insert(
            "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [(file, before, *row) for row in rows["parts"]]
        )
        insert(
            "INSERT INTO notes VALUES (?, ?, ?, ?, ?)", [(*note, file, before + line) for *note, line in rows["notes"]]
        )
        insert("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", rows["links"])
        insert("INSERT INTO mentions VALUES (?, ?)", rows["mentions"])

    def incidents(self) -> Iterator[Packed]:
        """In the order of their ids. Nothing can be added after this."""
        self._db.executescript(_script("owners.sql"))
        resolve_targets(self._db)
        # The parts may hold whole records, so they are fetched after the sorting.
        self._db.execute("CREATE TABLE sorted AS SELECT incident, part FROM owned ORDER BY incident")
        rows = self._db.execute(
            "SELECT incident, reader, size, file, before, stored FROM sorted CROSS JOIN parts ON parts.rowid = part "
            "ORDER BY sorted.rowid"
        )
        has_notes = self._db.execute("SELECT 1 FROM targets").fetchone()
        for incident, own in groupby(rows, itemgetter(0)):
            found = list(own)
            readers, size = {row[1] for row in found}, sum(row[2] for row in found)
            notes = self._notes_of(incident) if has_notes else []
            yield Packed(incident, [row[3:] for row in found], notes, readers, size)

    def disown(self, incident: str) -> None:
        """Lets the notes of a rejected incident wait for a better export."""
        self._db.execute("DELETE FROM targets WHERE incident = ?", (incident,))

    def waiting_notes(self) -> Iterator[tuple[str, list[StoredNote]]]:
        rows = self._db.execute("SELECT * FROM notes WHERE target NOT IN (SELECT target FROM targets) ORDER BY target")
        for target, notes in groupby(rows, itemgetter(0)):
            yield target, list(starmap(StoredNote, notes))

    def _notes_of(self, incident: str) -> list[StoredNote]:
        query = "SELECT notes.* FROM targets JOIN notes USING (target) WHERE incident = ?"
        return list(starmap(StoredNote, self._db.execute(query, (incident,))))


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
