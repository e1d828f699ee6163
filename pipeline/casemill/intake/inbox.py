"""The inbox's files as whole incidents, each with its annotations.

A first reading skims every record and notes where it lies. A second reads the records of one incident at a time.
"""

import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import cast

from casemill.intake.annotations import combine
from casemill.intake.columns import Columns
from casemill.intake.files import read_records
from casemill.intake.formats.table import KNOWN, Unrecognised, is_column, split
from casemill.intake.index import Index, StoredNote
from casemill.intake.merge import merge
from casemill.intake.parsing import Fields, parse, skim
from casemill.intake.pieces import Note, Part, Record
from casemill.intake.times import with_settled_dates
from casemill.intake.unusable import Unusable
from casemill.store.canonical import to_json
from casemill.store.errors import CasemillError
from casemill.store.files import visible_files
from casemill.store.progress import progress
from casemill_schemas.params.intake import IntakeParams
from casemill_schemas.records import Annotation, Bundle, Incident, Reject


def read_inbox(folder: Path, params: IntakeParams) -> Iterator[Bundle | Reject]:
    """Incidents in the order of their ids, then the annotations that wait for theirs. The text is raw."""
    # Langfuse's blob export lists its files in `manifests`.
    paths = [path for path in visible_files(folder) if path.parent.name != "manifests" or path.parent == folder]
    names = [path.relative_to(folder).as_posix().encode(errors="replace").decode() for path in paths]
    try:
        with Index(paths) as index:
            reading = _Reading(index, names, Columns(params))
            for file, path in enumerate(progress(paths, "inbox", "files")):
                yield from reading.skim_file(file, path)
            yield from reading.incidents()
            yield from reading.waiting()
    except (OSError, sqlite3.OperationalError) as error:
        raise CasemillError(
            f"Reading the inbox failed: {getattr(error, 'strerror', None) or error}. "
            "Its files must stay in place during a build, and the temporary folder (TMPDIR) needs room for a copy."
        ) from None


class _Reading:
    def __init__(self, index: Index, names: list[str], columns: Columns) -> None:
        self.index, self.names, self.columns = index, names, columns

    def skim_file(self, file: int, path: Path) -> Iterator[Reject]:
        name = self.names[file]
        has_known = has_unknown = False
        records = read_records(path, name, partial(is_column, columns=self.columns))
        for record in progress(with_settled_dates(records, self.columns), "reading", "records"):
            is_known, problems = self._skim_record(file, record)
            has_known |= is_known
            has_unknown |= any(type(problem) is Unrecognised for problem in problems)
            for reason in dict.fromkeys(map(str, problems)):
                yield self._reject(file, record.line, reason)
        if has_unknown and not has_known:
            raise CasemillError(
                f"{name}: unknown format. casemill reads {KNOWN}. Move the file out of the inbox, or map its columns "
                "in params.yaml, like `intake: {columns: {Customer said: input, Bot said: output}}`."
            )

    def _skim_record(self, file: int, record: Record) -> tuple[bool, list[Unusable]]:
        """Whether its format is known, and why any of it is set aside."""
        line, value, offset = record
        try:
            if isinstance(value, Unusable):
                raise value
            fields = skim(value)
        except Unusable as problem:
            return False, [problem]
        is_known, problems = False, []
        for piece in split(fields, self.columns):
            is_known |= type(piece) is not Unrecognised
            if isinstance(piece, Part):
                in_file = offset is not None and piece.value is fields
                self.index.add_part(piece, file, line, (offset or 0, _size(value)) if in_file else None)
            elif isinstance(piece, Note):
                self.index.add_note(piece, file, line)
            else:
                problems.append(piece)
        return is_known or not problems, problems

    def incidents(self) -> Iterator[Bundle | Reject]:
        for incident_id, parts in self.index.incidents():
            notes = self.index.notes_of(incident_id)
            facts = [parse(value) for value in sorted({note.value for note in notes if note.kind == "facts"})]
            incident, set_aside = merge(incident_id, parts, facts, self.index, self.columns)
            for place in sorted({(part.file, part.line, reason) for part, reason in set_aside}):
                yield self._reject(*place)
            if incident is None:
                self.index.disown(incident_id)
                continue
            file, line = min((part.file, part.line) for part in parts)
            incident.update(file=self.names[file], line=line)
            yield Bundle(cast(Incident, incident), self._annotations(incident_id, notes) if notes else [])

    def waiting(self) -> Iterator[Bundle | Reject]:
        for target, notes in self.index.waiting_notes():
            if annotations := self._annotations(target, notes):
                yield Bundle(None, annotations)
            for place in sorted(
                {(note.file, note.line) for note in notes if note.kind == "facts" and b'"feedback"' in note.value}
            ):
                yield self._reject(
                    *place, "a score or comment whose trace or ticket is not in the inbox; export them together"
                )

    def _annotations(self, incident_id: str, notes: list[StoredNote]) -> list[Annotation]:
        """Sorted by content. One that is repeated counts once."""
        distinct: dict[tuple[str, str], Fields] = {}
        for note in sorted(notes, key=lambda note: (note.file, note.line)):
            value = parse(note.value)
            distinct.setdefault((to_json(value), note.kind), value | {"file": self.names[note.file], "line": note.line})
        ordered = [(kind, value) for (_, kind), value in sorted(distinct.items())]
        whole = [value for kind, value in ordered if kind == "annotation"]
        whole += combine(value for kind, value in ordered if kind == "answer")
        return [cast(Annotation, {"incident_id": incident_id, **each}) for each in whole]

    def _reject(self, file: int, line: int, reason: str) -> Reject:
        return Reject(file=self.names[file], line=line, stage="intake", reason=reason)


def _size(line: bytes) -> int:
    """Without its line end, so that the last line of a file equals a copy of it."""
    return len(line) - line.endswith(b"\n") - line.endswith(b"\r\n")
