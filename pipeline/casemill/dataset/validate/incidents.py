"""Each incident, joined to its annotations and decisions, to its rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from casemill.dataset.assemble.assess import Rules, assess, refuses_consent
from casemill.dataset.authored import Ruled
from casemill.dataset.validate.records import Records
from casemill.dataset.validate.rows import TableRow, annotation_row, held_row, incident_candidate_row, incident_row
from casemill.dataset.validate.screen import retired_by
from casemill.scrub.lists import apply_deny
from casemill.store.batches import Row, record_of, to_row
from casemill_schemas.params.scrub import ScrubParams
from casemill_schemas.records import Annotation, Bundle, Incident
from casemill_schemas.review import Decision

ROW_GROUP_BYTES = 4_000_000
_WITHOUT_TEXT = ("incident_id", "format", "file", "line", "time", "records", "aliases", "reviewer", "decision")


class Judged(NamedTuple):
    incident: TableRow
    annotations: list[TableRow]
    candidate: TableRow | None
    held: TableRow | None


def judge_all(
    records: Records, decisions: Iterable[Decision], ruled: Ruled, rules: Rules, lists: ScrubParams
) -> Iterator[Judged]:
    decided = defaultdict(list)
    for decision in decisions:
        decided[records.resolve(decision.incident_id)].append(decision)
    for row in records.incidents():
        incident: Incident = record_of(row.messages, row.tools, row.record)
        name = incident["incident_id"]
        annotations = records.annotations.get(name, [])
        refused = name in records.refused or refuses_consent(incident, annotations, decided[name])
        # What is archived was scrubbed before any later refusal or entry in the deny list.
        stored = Bundle(incident, annotations)
        current = _without_text(stored) if refused else apply_deny(stored, lists)
        if current is not stored and current.incident:
            incident, annotations = current.incident, current.annotations
            row = to_row("incident", incident, {})
        yield _judge(row, incident, annotations, decided[name], ruled, rules)


def _judge(
    row: Row,
    incident: Incident,
    annotations: Sequence[Annotation],
    decisions: Sequence[Decision],
    ruled: Ruled,
    rules: Rules,
) -> Judged:
    name = incident["incident_id"]
    assessment = assess(incident, annotations, decisions, rules)
    if ruling := ruled.retirement(name):
        assessment.status, assessment.reason = "rejected", retired_by(ruling)
    case, review = assessment.case, assessment.review
    return Judged(
        incident_row(incident, assessment, annotations)
        | {"messages": row.messages, "tools": row.tools, "record": row.record},
        [annotation_row(each, waiting=False) for each in annotations],
        incident_candidate_row(incident, case, review) if assessment.status == "promoted" and case and review else None,
        held_row(name, assessment.code or "", assessment.reason or "") if assessment.status == "held" else None,
    )


def _without_text(bundle: Bundle) -> Bundle:
    records: list[Any] = [bundle.incident, *bundle.annotations]
    kept: list[Any] = [{key: value for key, value in each.items() if key in _WITHOUT_TEXT} for each in records]
    return Bundle(kept[0] | {"consent": False, "messages": [], "tools": []}, kept[1:])


def in_row_groups(judged: Iterable[Judged]) -> Iterator[list[Judged]]:
    part, size = [], 0
    for each in judged:
        part.append(each)
        size += sum(len(each.incident[column]) for column in ("messages", "tools", "record"))
        if size >= ROW_GROUP_BYTES:
            yield part
            part, size = [], 0
    if part:
        yield part


def held_copies(records: Records, ruled: Ruled) -> list[TableRow]:
    names = {f"{incident_id}~copy-{digest[:8]}": incident_id for incident_id, digest in records.copies}
    return [
        held_row(
            name,
            "differing_copy",
            f"a later export of {incident_id} differs from the archived one, which stays in use; "
            f"dismiss the copy with `casemill retire {name}`, or import it under a new id",
        )
        for name, incident_id in names.items()
        if not ruled.retirement(name)
    ]
