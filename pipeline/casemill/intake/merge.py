"""The parts of one incident, read again and made one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from casemill.intake.columns import Columns
from casemill.intake.formats.rows import read_row
from casemill.intake.formats.table import TRACE_READERS
from casemill.intake.index import Index, Stored
from casemill.intake.parsing import Fields, parse, skim
from casemill.intake.signals import signals_of
from casemill.intake.traces.conversation import to_incident
from casemill.intake.traces.span import Span
from casemill.intake.unusable import MISSHAPEN, Unusable, reason_for
from casemill.intake.values import strictest
from casemill.store.canonical import to_json

# Whose conversation counts when several records have one.
_RANKS = {"trace": 0, "row": 1, "excerpt": 2, "ticket": 3}
_EXPORT_INSTEAD = {
    "langfuse": "export the observations too (from the API with the `io` fields; a download leaves them out at 350 steps)",
    "langsmith": "export the child runs too, with their inputs and outputs",
}
_CAPTURE = "turn on the capture of message content in the instrumentation, and export the spans of the model calls"
_CLASH = "another record has the same id and a different conversation; give each its own id, or remove one"


class Merged(NamedTuple):
    incident: Fields | None
    set_aside: list[tuple[Stored, str]]


def merge(incident_id: str, parts: list[Stored], facts: list[Fields], index: Index, columns: Columns) -> Merged:
    spans: list[Span] = []
    versions: list[tuple[int, Fields]] = []
    set_aside = []
    read, skipped = [], []
    for part, data in _distinct(incident_id, parts, spans, index, skipped):
        try:
            if part.reader in TRACE_READERS:
                spans += TRACE_READERS[part.reader](skim(data), part.key, columns)
            else:
                versions.append(
                    (_RANKS[part.reader], read_row(skim(data), columns) if part.reader == "row" else parse(data))
                )
            read.append(part)
        except (Unusable, *MISSHAPEN) as error:
            set_aside.append((part, reason_for(error, part.reader)))
    read += skipped
    if not read:
        return Merged(None, set_aside)
    try:
        if spans:
            versions.append((_RANKS["trace"], to_incident(spans)))
        incident = _combined(versions, facts)
    except (Unusable, *MISSHAPEN) as error:
        return Merged(None, set_aside + [(part, reason_for(error, read[0].reader)) for part in read])
    return Merged(_finished(incident_id, incident, read), set_aside)


def _distinct(
    incident_id: str, parts: list[Stored], spans: list[Span], index: Index, skipped: list[Stored]
) -> Iterator[tuple[Stored, bytes]]:
    """In an order that their content decides, and a repeated record once.

    The last of a chain of logged calls repeats the others, which are only counted, unless the provider kept the history.
    """
    if len(parts) == 1:
        yield parts[0], index.read(parts[0])
        return
    earlier = [part for part in parts if part.is_chained and part.key != incident_id]
    yield from _by_content([part for part in parts if not part.is_chained or part.key == incident_id], index)
    if any(span.follows for span in spans):
        yield from _by_content(earlier, index)
    else:
        skipped += {part.key: part for part in earlier}.values()


def _by_content(parts: list[Stored], index: Index) -> Iterator[tuple[Stored, bytes]]:
    last = None
    for _, data, part in sorted((len(data := index.read(part).rstrip()), data, part) for part in parts):
        if data != last:
            yield part, data
        last = data


def _combined(versions: list[tuple[int, Fields]], facts: list[Fields]) -> Fields:
    versions.sort(key=lambda each: (not each[1]["messages"], each[0], -len(each[1]["messages"])))
    rank, incident = versions[0]
    if not incident["messages"]:
        raise Unusable(f"the trace holds no messages; {_EXPORT_INSTEAD.get(incident['format'], _CAPTURE)}")
    for other_rank, other in versions[1:]:
        if (
            other_rank == rank != _RANKS["ticket"]
            and other["messages"] != incident["messages"][: len(other["messages"])]
        ):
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
