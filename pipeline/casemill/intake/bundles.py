"""The second reading: incidents with their annotations, from what the index has of them."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, cast

from casemill.intake.annotations import combine
from casemill.intake.columns import Columns
from casemill.intake.index import Packed, StoredNote
from casemill.intake.merge import merge
from casemill.intake.parsing import Fields, parse
from casemill.intake.places import Files
from casemill.store.canonical import to_json
from casemill_schemas.records import Annotation, Bundle, Incident, Reject

_ORPHAN = "a score or comment whose trace or ticket is not in the inbox; export them together"


class Batch(NamedTuple):
    incidents: list[Packed]
    paths: dict[int, Path]
    names: dict[int, str]


def read_batch(batch: Batch, columns: Columns) -> Iterator[Bundle | Reject | str]:
    """A text is the id of an incident that is rejected."""
    names = batch.names
    with Files(batch.paths) as files:
        for packed in batch.incidents:
            incident_id, parts, notes = packed.incident_id, list(packed.parts()), packed.notes
            said = [note.value for note in notes if note.kind == "facts"]
            facts = list(map(parse, sorted({*said, *(fact for part in parts for fact in part.facts)})))
            incident, set_aside = merge(incident_id, parts, facts, files, columns)
            for file, line, reason in sorted({(part.file, part.line, reason) for part, reason in set_aside}):
                yield reject(names[file], line, reason)
            if incident is None:
                yield incident_id
                continue
            file, line = min((part.file, part.line) for part in parts)
            incident.update(file=names[file], line=line)
            yield Bundle(cast(Incident, incident), _annotations(incident_id, notes, names))


def waiting(
    notes_by_target: Iterable[tuple[str, list[StoredNote]]], names: Mapping[int, str]
) -> Iterator[Bundle | Reject]:
    for target, notes in notes_by_target:
        if annotations := _annotations(target, notes, names):
            yield Bundle(None, annotations)
        orphans = {(note.file, note.line) for note in notes if note.kind == "facts" and b'"feedback"' in note.value}
        yield from (reject(names[file], line, _ORPHAN) for file, line in sorted(orphans))


def reject(file: str, line: int, reason: str) -> Reject:
    return Reject(file=file, line=line, stage="intake", reason=reason)


def _annotations(incident_id: str, notes: list[StoredNote], names: Mapping[int, str]) -> list[Annotation]:
    """Sorted by content. One that is repeated counts once."""
    if not (notes := [note for note in notes if note.kind != "facts"]):
        return []
    distinct: dict[tuple[str, str], Fields] = {}
    for note in sorted(notes, key=lambda note: (note.file, note.line)):
        value = parse(note.value)
        distinct.setdefault((to_json(value), note.kind), value | {"file": names[note.file], "line": note.line})
    ordered = [(kind, value) for (_, kind), value in sorted(distinct.items())]
    whole = [value for kind, value in ordered if kind == "annotation"]
    whole += combine(value for kind, value in ordered if kind == "answer")
    return [cast(Annotation, {"incident_id": incident_id, **each}) for each in whole]
