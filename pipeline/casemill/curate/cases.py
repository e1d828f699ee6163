"""A case by its id, and the cases that resemble an incident."""

import math
import sqlite3
from collections import Counter
from typing import Any, NamedTuple

from casemill.curate.dossier import Dossier, read_ruled, unknown
from casemill.curate.holds import Held, hold_of
from casemill.curate.index.words import phrase, terms
from casemill.curate.masking import headline
from casemill.curate.shelf import shelf
from casemill.grading.trace import Trace
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.review import Ruling

SIMILAR_CASES = 4
LEAST_SIMILARITY = 0.3  # the cosine of two sets of words and tools
# These bound the work of a look-up, whatever the size of the dataset.
_TERMS_TRIED = 16
_CASES_PER_TERM = 20
_CANDIDATES = 12


class CaseFile(NamedTuple):
    case_id: str
    case: Case | None
    """None when it was held before it was written to any table."""
    hold: Held | None
    retirement: Ruling | None
    duplicate_of: str | None


class Similar(NamedTuple):
    case_id: str
    split: str | None  # None until a build has placed it
    asked: str
    same_group: bool


def case_file(index: sqlite3.Connection, workspace: Workspace, case_id: str) -> CaseFile:
    from casemill.store.cases import row_to_fields

    def row(stage: str, name: str) -> dict[str, Any]:
        return shelf(workspace.built(workspace.table(stage, name))).case(case_id) or {}

    # This is how the frozen case is made, and the candidates lie in far smaller row groups than the dataset.
    cells = row("validate", "candidates")
    case = Case.model_validate(row_to_fields(cells | row("split", "placements"))) if cells else None
    hold, retirement = hold_of(index, case_id), read_ruled(index, case_id).retirement(case_id)
    if not (case or hold or retirement):
        raise unknown(index, case_id, "incident or case")
    return CaseFile(case_id, case, hold, retirement, row("dedupe", "duplicates").get("duplicate_of"))


def similar_cases(index: sqlite3.Connection, dossier: Dossier) -> list[Similar]:
    """Those of its group, built or just promoted, then those that share its rarer words. Needs a searchable index."""
    workspace = dossier.workspace
    incident = index.execute("SELECT * FROM incidents WHERE incident_id = ?", (dossier.incident_id,)).fetchone()
    tools = " ".join(call.name for call in Trace(dossier.incident["messages"]).calls)
    in_group = index.execute(
        "SELECT * FROM (SELECT case_id, split, asked FROM cases WHERE group_id = :group_id LIMIT :most) "
        "UNION ALL SELECT * FROM (SELECT incident_id, NULL, asked FROM incidents "
        "WHERE status = 'promoted' AND rank BETWEEN :group_start AND :group_end LIMIT :most)",
        {**incident, "most": SIMILAR_CASES + 1},
    ).fetchall()
    found: dict[str, Similar] = {}
    for row in (*in_group, *_sharing_terms(index, terms(f"{incident['asked']} {tools}"))):
        similar = Similar(row["case_id"], row["split"], headline(row["asked"], workspace), row in in_group)
        found.setdefault(similar.case_id, similar)
    return [each for each in found.values() if each.case_id != incident["incident_id"]][:SIMILAR_CASES]


def _sharing_terms(index: sqlite3.Connection, own: set[str]) -> list[sqlite3.Row]:
    votes: Counter[int] = Counter()
    for term in sorted(own, key=lambda term: (-len(term.encode()), term))[:_TERMS_TRIED]:
        hits = index.execute("SELECT rowid FROM case_finder(?) LIMIT ?", (phrase(term), _CASES_PER_TERM)).fetchall()
        votes.update({number: _CASES_PER_TERM // len(hits) for (number,) in hits})
    scored = []
    for number, _ in votes.most_common(_CANDIDATES):
        row = index.execute("SELECT * FROM cases WHERE number = ?", (number,)).fetchone()
        theirs = terms(f"{row['asked']} {row['tools']}")
        scored.append((len(own & theirs) / math.sqrt(len(own) * len(theirs) or 1), number, row))
    return [row for share, _, row in sorted(scored, reverse=True) if share >= LEAST_SIMILARITY]
