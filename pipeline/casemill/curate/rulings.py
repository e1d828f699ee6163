"""Retires cases and lifts holds, with one file for each ruling and curator."""

import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from casemill.curate.dossier import find_incident, unknown
from casemill.curate.filing import author, file_for, file_text, time_after
from casemill.curate.guard import check_fit_for_git
from casemill.curate.holds import LIFTABLE, holds_under
from casemill.curate.index import opened
from casemill.store.errors import CasemillError
from casemill.store.files import write_text
from casemill.store.git import prepare_clone
from casemill.store.lock import locked
from casemill.store.tables import read_table
from casemill.store.workspace import Workspace
from casemill_schemas.review import Ruling


class Filed(NamedTuple):
    path: Path
    cases: list[str]
    """The cases of the last build that the ruling covers."""


def retire(workspace: Workspace, target: str, reason: str, reviewer: str | None) -> Filed:
    with locked(workspace), opened(workspace) as index:
        common = _signed(workspace, reason, reviewer) | {"decision": "retire"}
        cases = _cases_under(index, workspace, target)
        # A group's members change from build to build, so the ruling names those that the curator saw.
        targets = [target] if target.startswith("eval:") else cases
        path = file_for(workspace, "rulings", "retire", target, common["reviewer"])
        return _file(workspace, path, [Ruling(target=each, **common) for each in targets], cases)


def allow(workspace: Workspace, target: str, reason: str, reviewer: str | None, hold: str | None = None) -> Filed:
    with locked(workspace), opened(workspace) as index:
        common = _signed(workspace, reason, reviewer) | {"decision": "allow"}
        held = holds_under(index, target)
        liftable = [each for each in held if each.code in LIFTABLE and hold in (None, each.code)]
        if not liftable:
            found = (
                f"It is held because {held[0].reason.rstrip('.')}."
                if held
                else "`casemill show ID` gives a case's hold."
            )
            raise CasemillError(f"{target} has no hold for {hold or ' or '.join(LIFTABLE)} to lift. {found}")
        # Only the kinds of hold that the curator saw: allowing a conflict must not let personal data in later.
        rulings = [Ruling(target=target, hold=code, **common) for code in sorted({each.code for each in liftable})]
        path = file_for(workspace, "rulings", "allow", target, common["reviewer"])
        return _file(workspace, path, rulings, [each.case_id for each in liftable])


def _signed(workspace: Workspace, reason: str, reviewer: str | None) -> dict[str, Any]:
    if not reason.strip():
        raise CasemillError("Give a reason. It is kept with the dataset's history.")
    check_fit_for_git({"reason": reason}, workspace.params.scrub)
    return {"reviewer": author(workspace, reviewer), "reason": reason.strip(), "time": time_after()}


def _cases_under(index: sqlite3.Connection, workspace: Workspace, target: str) -> list[str]:
    frozen = read_table(workspace.dataset / "cases.parquet", ["case_id", "group_id"])
    candidates = read_table(workspace.table("validate", "candidates"), ["case_id", "eval"])
    named = candidates.join(frozen, on="case_id", how="left").filter(
        (pl.col("case_id") == target) | ("eval:" + pl.col("eval") == target) | ("group:" + pl.col("group_id") == target)
    )
    cases = {*named["case_id"], *(each.case_id for each in holds_under(index, target))}
    if not cases and (incident := find_incident(index, target)):
        if incident["status"] not in ("promoted", "held"):
            raise CasemillError(
                f"{target} is {incident['status']} and not a case. Use `casemill reject` for an incident."
            )
        cases = {incident["incident_id"]}
    if not cases:
        raise unknown(index, target, "case, eval:NAME or group:ID")
    # An equal case that was merged into a retired one would take its place at the next build.
    duplicates = read_table(workspace.table("dedupe", "duplicates"))
    return sorted({*cases, *duplicates.filter(pl.col("duplicate_of").is_in(list(cases)))["case_id"]})


def _file(workspace: Workspace, path: Path, rulings: list[Ruling], cases: list[str]) -> Filed:
    earlier = [path.read_text(encoding="utf-8").rstrip() + "\n"] if path.exists() else []
    prepare_clone(workspace.root)
    write_text(path, "---\n".join([*earlier, *map(file_text, rulings)]))
    return Filed(path, cases)
