"""An incident with all that people have said about it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from casemill.curate.index.words import lines
from casemill.curate.shelf import shelf
from casemill.dataset.assemble.assess import Assessment, Rules, assess, refuses_consent
from casemill.dataset.authored import FiledDecision, Ruled
from casemill.scrub.lists import apply_deny
from casemill.store.canonical import fingerprint
from casemill.store.errors import CasemillError, suggest
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.records import Annotation, Bundle, Incident
from casemill_schemas.review import Decision, Ruling


@dataclass
class Dossier:
    workspace: Workspace
    incident: Incident
    annotations: list[Annotation]
    filed: list[FiledDecision]
    ruled: Ruled
    status: str
    reason: str | None
    group_id: str
    slices: list[str]

    @property
    def incident_id(self) -> str:
        return self.incident["incident_id"]

    @property
    def decisions(self) -> list[Decision]:
        return [each.decision for each in self.filed]

    @property
    def revision(self) -> str:
        return revision_of(self.decisions)

    def assess(self, decisions: Sequence[Decision] | None = None) -> Assessment:
        """What a build makes of it, with these decisions in place of the filed ones. Other cases are not compared."""
        decided = self.decisions if decisions is None else decisions
        assessment = assess(self.incident, self.annotations, decided, Rules.of(self.workspace))
        if ruling := self.ruled.retirement(self.incident_id):
            assessment.status, assessment.reason = "rejected", f"retired by {ruling.reviewer}: {ruling.reason}"
        elif assessment.status == "promoted" and assessment.case and (leak := self._leak(assessment.case)):
            assessment.status, assessment.code = "held", "personal_data"
            assessment.reason = f"it holds what looks like personal data ({leak}); hide it, or use `casemill allow`"
        return assessment

    def _leak(self, case: Case) -> str | None:
        import polars as pl

        from casemill.dataset.leaks import find_leaks
        from casemill.store.cases import case_to_row

        if self.ruled.allows("personal_data", self.incident_id):
            return None
        lists = dict.fromkeys(("follow_ups", "slices"), pl.List(pl.String))
        row = pl.DataFrame([case_to_row(case)], schema_overrides={**lists, "root_cause": pl.String})
        return find_leaks(row, self.workspace.params.scrub).get(case.case_id)


def revision_of(decisions: Sequence[Decision]) -> str:
    """Changes whenever a decision on the incident does."""
    return fingerprint(sorted(each.model_dump_json() for each in decisions))[:16]


def find_incident(index: sqlite3.Connection, name: str) -> sqlite3.Row | None:
    """The row of the incident that has this id, or else this trace or ticket id."""
    by_id = index.execute("SELECT * FROM incidents WHERE incident_id = ?", (name,)).fetchone()
    by_alias = "SELECT incidents.* FROM aliases JOIN incidents USING (incident_id) WHERE alias = ?"
    return by_id or index.execute(by_alias, (name,)).fetchone()


def dossier_of(index: sqlite3.Connection, workspace: Workspace, name: str) -> Dossier:
    if row := find_incident(index, name):
        return read_dossier(index, workspace, row)
    raise unknown(index, name, "incident")


def unknown(index: sqlite3.Connection, name: str, what: str) -> CasemillError:
    neighbours = [
        row["incident_id"]
        for side in ("< ? ORDER BY 1 DESC", "> ? ORDER BY 1")
        for row in index.execute(f"SELECT incident_id FROM incidents WHERE incident_id {side} LIMIT 50", (name,))
    ]
    hint = suggest(name, neighbours, cutoff=0.8)
    advice = (
        hint if hint.startswith("Did") else "`casemill queue` lists incidents, and `casemill build` reads new ones."
    )
    return CasemillError(f"The last build has no {what} called {name}. {advice}")


def read_dossier(index: sqlite3.Connection, workspace: Workspace, row: sqlite3.Row) -> Dossier:
    name = row["incident_id"]
    cells = shelf(workspace.table("validate", "incidents")).row(row["position"])
    if cells["incident_id"] != name:
        raise CasemillError("A build has just replaced the incidents. Try again.")
    incident = orjson.loads(cells["record"]) | {key: orjson.loads(cells[key]) for key in ("messages", "tools")}
    hidden = apply_deny(Bundle(incident, annotations_on(index, name)), workspace.params.scrub)
    filed = filed_on(index, name)
    incident = (hidden.incident or incident) | {"incident_id": name}
    if refuses_consent(incident, hidden.annotations, [each.decision for each in filed]):
        incident["messages"] = []
    slices = lines(row["slices"])
    ruled = read_ruled(index, name)
    return Dossier(
        workspace, incident, hidden.annotations, filed, ruled, row["status"], row["reason"], row["group_id"], slices
    )


def annotations_on(index: sqlite3.Connection, incident_id: str) -> list[Annotation]:
    rows = index.execute("SELECT record FROM annotations WHERE incident_id = ?", (incident_id,))
    return [orjson.loads(row["record"]) for row in rows]


def filed_on(index: sqlite3.Connection, incident_id: str) -> list[FiledDecision]:
    rows = index.execute("SELECT record, file FROM filed WHERE incident_id = ? ORDER BY file", (incident_id,))
    return [FiledDecision(Decision.model_validate_json(row["record"]), row["file"]) for row in rows]


def read_ruled(index: sqlite3.Connection, target: str | None = None) -> Ruled:
    """The rulings that name this target, or all."""
    rows = index.execute(
        "SELECT record FROM filed WHERE incident_id IS NULL "
        "AND (:target IS NULL OR json_extract(record, '$.target') = :target)",
        {"target": target},
    )
    return Ruled(Ruling.model_validate_json(row["record"]) for row in rows)
