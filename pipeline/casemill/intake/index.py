"""Where each piece of the inbox lies, and which incident it belongs to.

The index and the spool are temporary files without a name, so raw text outlives no process and memory stays flat.
"""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

from casemill.intake.parsing import encode
from casemill.intake.pieces import Note, Part
from casemill.intake.targets import resolve_targets

_ROWS_PER_INSERT = 2000
_OPEN_FILES = 64
_SPOOL = -1


class Stored(NamedTuple):
    """A part, as the second reading finds it."""

    incident: str
    key: str
    reader: str
    session: str | None
    aliases: str
    is_chained: bool
    file: int
    line: int
    source: int
    offset: int
    size: int


class StoredNote(NamedTuple):
    target: str
    kind: str
    value: bytes
    file: int
    line: int


class Index(ExitStack):
    def __init__(self, paths: list[Path]) -> None:
        super().__init__()
        self._paths = paths
        self._open: dict[int, IO[bytes]] = {}
        self._spool = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._spooled = 0
        self._db = sqlite3.connect("", check_same_thread=False)
        self.callback(self._db.close)
        self.callback(self._close_files)
        self._db.executescript(_script("index.sql"))
        self._parts: list[tuple[Any, ...]] = []

    def add_part(self, part: Part, file: int, line: int, place: tuple[int, int] | None) -> None:
        """`place` is the offset and size of the part in its file. Without one, it is copied to the spool."""
        source = file
        if place is None:
            source, place = _SPOOL, (self._spooled, self._spool.write(encode(part.value)))
            self._spooled += place[1]
        aliases = "\n".join(part.aliases)
        self._parts.append(
            (
                part.key,
                part.reader,
                part.session,
                aliases,
                bool(part.links),
                file,
                line,
                source,
                *place,
                part.user,
                part.time,
            )
        )
        if part.links:
            self._db.executemany(
                "INSERT OR IGNORE INTO links VALUES (?, ?, ?)",
                [(link, part.previous or "", part.key) for link in part.links],
            )
        if part.mentions:
            self._db.executemany("INSERT INTO mentions VALUES (?, ?)", [(part.key, name) for name in part.mentions])
        if len(self._parts) >= _ROWS_PER_INSERT:
            self._flush()

    def add_note(self, note: Note, file: int, line: int) -> None:
        self._db.execute(
            "INSERT INTO notes VALUES (?, ?, ?, ?, ?)", (note.target, note.kind, encode(note.value), file, line)
        )

    def incidents(self) -> Iterator[tuple[str, list[Stored]]]:
        """In the order of their ids. Nothing can be added after this."""
        self._flush()
        self._spool.flush()
        self._db.executescript(_script("owners.sql"))
        resolve_targets(self._db)
        rows = self._db.execute(f"SELECT {', '.join(Stored._fields)} FROM owned ORDER BY incident")
        for incident, parts in groupby(rows, itemgetter(0)):
            yield incident, list(map(Stored._make, parts))

    def notes_of(self, incident: str) -> list[StoredNote]:
        query = "SELECT notes.* FROM targets JOIN notes USING (target) WHERE incident = ?"
        return list(map(StoredNote._make, self._db.execute(query, (incident,))))

    def disown(self, incident: str) -> None:
        """Lets the notes of a rejected incident wait for a better export."""
        self._db.execute("DELETE FROM targets WHERE incident = ?", (incident,))

    def waiting_notes(self) -> Iterator[tuple[str, list[StoredNote]]]:
        rows = self._db.execute("SELECT * FROM notes WHERE target NOT IN (SELECT target FROM targets) ORDER BY target")
        for target, notes in groupby(rows, itemgetter(0)):
            yield target, list(map(StoredNote._make, notes))

    def read(self, part: Stored) -> bytes:
        file = self._spool if part.source == _SPOOL else self._open.get(part.source)
        if file is None:
            if len(self._open) >= _OPEN_FILES:
                self._close_files()
            file = self._open[part.source] = self._paths[part.source].open("rb", buffering=0)
        file.seek(part.offset)
        return file.read(part.size)

    def _flush(self) -> None:
        self._db.executemany(f"INSERT INTO parts VALUES ({', '.join('?' * 12)})", self._parts)
        self._parts.clear()

    def _close_files(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
