"""The parts of one incident, read again and made one."""

from typing import Any, NamedTuple

from casemill.intake.columns import Columns
from casemill.intake.formats.plain import read_row
from casemill.intake.formats.table import TRACE_READERS
from casemill.intake.index import Stored
from casemill.intake.parsing import Fields, parse, skim
from casemill.intake.places import Files
from casemill.intake.signals import signals_of
from casemill.intake.traces.conversation import to_incident
from casemill.intake.traces.span import Span
from casemill.intake.unusable import MISSHAPEN, Unusable, reason_for
from casemill.intake.values import strictest
from casemill.store.canonical import to_json

# Whose conversation counts when several records have one.
_RANKS = {"trace": 0, "row": 1, "excerpt": 2, "ticket": 3}
_EXPORT_INSTEAD = {
    "langfuse": "export the observations with their input and output (a download leaves them out at 350 steps)",
    "langsmith": "export the child runs too, with their inputs and outputs",
}
_CAPTURE = "turn on the capture of message content in the instrumentation, and export the spans of the model calls"
_CLASH = "another record has the same id and a different conversation; give each its own id, or remove one"


class Merged(NamedTuple):
    incident: Fields | None
    set_aside: list[tuple[Stored, str]]


def merge(incident_id: str, parts: list[Stored], facts: list[Fields], files: Files, columns: Columns) -> Merged:
    reading = _Versions(files, columns)
    reading.read([part for part in parts if not part.is_chained or part.key == incident_id])
    # The last of a chain of logged calls repeats the others, unless the provider kept the history.
    if earlier := [part for part in parts if part.is_chained and part.key != incident_id]:
        if reading.set_aside or any(span.follows for span in reading.spans):
            reading.read(earlier)
        else:
            reading.parts += {part.key: part for part in earlier}.values()
    if not reading.parts:
        return Merged(None, reading.set_aside)
    try:
        traced = [(_RANKS["trace"], to_incident(reading.spans))] if reading.spans else []
        incident = _combined(reading.versions + traced, facts)
        return Merged(_finished(incident_id, incident, reading.parts), reading.set_aside)
    except (Unusable, *MISSHAPEN) as error:
        return Merged(None, reading.set_aside + [(part, reason_for(error, part.reader)) for part in reading.parts])


class _Versions:
    """What an incident's parts hold: spans of traces, and whole versions of it with their rank."""

    def __init__(self, files: Files, columns: Columns) -> None:
        self._files, self._columns = files, columns
        self.spans: list[Span] = []
        self.versions: list[tuple[int, Fields]] = []
        self.parts: list[Stored] = []
        self.set_aside: list[tuple[Stored, str]] = []

    def read(self, parts: list[Stored]) -> None:
        """In an order that their content decides, and a repeated record once."""
        last = None
        texts = ((self._files.read(part.file, part.segments), part) for part in parts)
        for data, part in sorted(texts, key=lambda each: (len(each[0]), each[0], each[1].file, each[1].line)):
            if data != last:
                try:
                    self._add(part, data)
                except (Unusable, *MISSHAPEN) as error:
                    self.set_aside.append((part, reason_for(error, part.reader)))
            last = data

    def _add(self, part: Stored, data: bytes) -> None:
        if part.reader in TRACE_READERS:
            self.spans += TRACE_READERS[part.reader](data, part.key, self._columns)
        else:
            incident = read_row(skim(data), self._columns) if part.reader == "row" else parse(data)
            self.versions.append((_RANKS[part.reader], incident))
        self.parts.append(part)


def _combined(versions: list[tuple[int, Fields]], facts: list[Fields]) -> Fields:
    versions.sort(key=lambda each: (not each[1]["messages"], each[0], -len(each[1]["messages"])))
    rank, incident = versions[0]
    if not incident["messages"]:
        raise Unusable(f"the trace holds no messages; {_EXPORT_INSTEAD.get(incident['format'], _CAPTURE)}")
    for other_rank, other in versions[1:]:
        is_opening = other["messages"] == incident["messages"][: len(other["messages"])]
        if other_rank == rank != _RANKS["ticket"] and not is_opening:
            raise Unusable(_CLASH)
        # The time of a ticket or a label is not that of the incident.
        _absorb(incident, other if other_rank <= max(rank, _RANKS["row"]) else other | {"time": None})
    for each in facts:
        _absorb(incident, each)
    return incident


def _absorb(incident: Fields, other: Fields) -> None:
    for key, value in other.items():
        if key == "consent":
            incident[key] = strictest([incident.get(key), value])
        elif key in ("feedback", "signals", "aliases", "ticket_ids"):
            incident[key] = [*incident.get(key, ()), *value]
        elif key == "metadata":
            incident[key] = value | incident.get(key, {})
        elif not incident.get(key):
            incident[key] = value


def _finished(incident_id: str, incident: Fields, parts: list[Stored]) -> Fields:
    incident["incident_id"], incident["signals"] = incident_id, signals_of(incident)
    aliases = {*incident.get("aliases", ()), *(part.key for part in parts)}
    if sessions := {part.session for part in parts if part.session}:
        incident["session_id"] = min(sessions)
    incident["aliases"] = sorted(aliases - {incident_id})
    incident["ticket_ids"] = sorted(set(incident.get("ticket_ids", ())))
    incident["feedback"] = _sorted_once(incident.get("feedback", []))
    incident["records"] = len(parts) if len(parts) > 1 else None
    return {key: value for key, value in incident.items() if value or value is False or key == "tools"}


def _sorted_once(entries: list[Any]) -> list[Any]:
    return [entry for _, entry in sorted({to_json(entry): entry for entry in entries}.items())]
