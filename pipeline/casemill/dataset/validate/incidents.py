"""Each incident, joined to its annotations and decisions, to its rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from casemill.dataset.assemble.assess import Rules, assess, refuses_consent
from casemill.dataset.authored import Ruled
from casemill.dataset.leaks import find_leaks
from casemill.dataset.validate.records import Records
from casemill.dataset.validate.rows import TableRow, annotation_row, held_row, incident_candidate_row, incident_row
from casemill.dataset.validate.screen import retired_by
from casemill.scrub.lists import apply_deny
from casemill.store.batches import Row, in_parts, record_of, to_row
from casemill.store.cache import Cache
from casemill.store.tables import frame
from casemill_schemas.params.scrub import ScrubParams
from casemill_schemas.records import Annotation, Bundle
from casemill_schemas.review import Decision
from casemill_schemas.tables import CANDIDATES

PART_BYTES = 32_000_000
_TEXT_COLUMNS = ("messages", "tools", "record")
_KEPT_WITHOUT_CONSENT = ("incident_id", "format", "file", "line", "time", "records", "aliases", "reviewer", "decision")


@dataclass
class Judged:
    incident: TableRow
    annotations: list[TableRow]
    candidate: TableRow | None
    held: TableRow | None
    leak: str | None = None  # what personal data the candidate holds, and where


class IncidentJudge:
    """Builds anew only the cases of incidents whose records or reviews the cache has not seen."""

    def __init__(
        self, records: Records, decisions: Iterable[Decision], ruled: Ruled, rules: Rules, lists: ScrubParams
    ) -> None:
        self._records, self._ruled, self._rules, self._lists = records, ruled, rules, lists
        self._decisions: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            self._decisions[records.resolve(decision.incident_id)].append(decision)

    @property
    def settings(self) -> str:
        """All that decides a result besides the incident's own records."""
        return repr((self._rules, self._lists))

    def parts(self, rows: Iterable[Row], cache: Cache) -> Iterator[list[Judged]]:
        for part in in_parts(rows, PART_BYTES):
            keys = [cache.key(self._inputs(row)) for row in part]
            known = [cache.get(key) for key in keys]
            judged = [
                Judged(**orjson.loads(found)) if found else self._judge(row)
                for row, found in zip(part, known, strict=True)
            ]
            fresh = {key: each for key, each, found in zip(keys, judged, known, strict=True) if not found}
            leaks = find_leaks(
                frame((each.candidate for each in fresh.values() if each.candidate), CANDIDATES), self._lists
            )
            for key, each in fresh.items():
                each.leak = leaks.get(each.incident["incident_id"])
                cache.put(key, orjson.dumps(each))
            for row, each in zip(part, judged, strict=True):
                each.incident = _texts(row) | each.incident
            yield judged

    def _inputs(self, row: Row) -> bytes:
        name = row.incident_id or ""
        said = self._decisions[name], self._ruled.retirement(name), name in self._records.refused
        return orjson.dumps([row.digest, row.record, self._records.annotations.get(name), repr(said)])

    def _current(self, row: Row) -> tuple[Any, list[Annotation], TableRow]:
        """The records, and their text if it has changed: the archive knows of no later refusal or denied value."""
        name, incident = row.incident_id or "", record_of(row.messages, row.tools, row.record)
        stored = Bundle(incident, self._records.annotations.get(name, []))
        refused = name in self._records.refused or refuses_consent(incident, stored.annotations, self._decisions[name])
        current = _without_text(stored) if refused else apply_deny(stored, self._lists)
        rewritten = {} if current is stored else _texts(to_row("incident", current.incident or {}, {}))
        return *current, rewritten

    def _judge(self, row: Row) -> Judged:
        name = row.incident_id or ""
        incident, annotations, rewritten = self._current(row)
        assessment = assess(incident, annotations, self._decisions[name], self._rules)
        if ruling := self._ruled.retirement(name):
            assessment.status, assessment.reason = "rejected", retired_by(ruling)
        status, case, review = assessment.status, assessment.case, assessment.review
        return Judged(
            incident_row(incident, assessment, annotations) | rewritten,
            [annotation_row(each, waiting=False) for each in annotations],
            incident_candidate_row(incident, case, review) if status == "promoted" and case and review else None,
            held_row(name, assessment.code or "", assessment.reason or "") if status == "held" else None,
        )


def _texts(row: Row) -> TableRow:
    return {column: getattr(row, column) for column in _TEXT_COLUMNS}


def _without_text(bundle: Bundle) -> Bundle:
    records: list[Any] = [bundle.incident, *bundle.annotations]
    kept: list[Any] = [{key: value for key, value in each.items() if key in _KEPT_WITHOUT_CONSENT} for each in records]
    return Bundle(kept[0] | {"consent": False, "messages": [], "tools": []}, kept[1:])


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
