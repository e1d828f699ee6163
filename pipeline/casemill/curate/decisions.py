"""Promotes and rejects incidents, with one file for each incident and curator."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from casemill.curate.dossier import Dossier, dossier_of, revision_of
from casemill.curate.filing import author, file_for, file_text, time_after
from casemill.curate.guard import check_fit_for_git
from casemill.curate.index import opened
from casemill.dataset.assemble.assess import CONSENT_REFUSED, Assessment, Rules, unknown_behaviour
from casemill.dataset.assemble.reviews import has_expectation
from casemill.store.documents import explain
from casemill.store.errors import CasemillError
from casemill.store.files import write_text
from casemill.store.git import prepare_clone
from casemill.store.lock import locked
from casemill.store.workspace import Workspace
from casemill_schemas.review import Decision

_REFUSALS = ("false", "no", "n", "0", "none", "否", "不同意")


class ChangedMeanwhile(CasemillError):
    """Someone decided on the incident after the curator last saw it."""


class Decided(NamedTuple):
    decision: Decision
    assessment: Assessment
    """What the next build makes of the incident."""
    path: Path
    previous: str | None
    """What the file held before."""
    revision: str


def preview(dossier: Dossier, fields: Mapping[str, Any], reviewer: str | None) -> Decided:
    """What deciding so would do. Nothing is written."""
    workspace = dossier.workspace
    name = author(workspace, reviewer)
    path = file_for(workspace, "decisions", dossier.incident_id, name)
    others = [each.decision for each in dossier.filed if each.file != workspace.relative(path)]
    signature = {
        "incident_id": dossier.incident_id,
        "reviewer": name,
        "time": time_after(each.time for each in others),
        "overrides": sorted({each.reviewer for each in others}),
    }
    decision = _validated({**fields, **signature})
    _check(decision, dossier)
    assessment = dossier.assess([*others, decision])
    previous = path.read_bytes().decode() if path.exists() else None
    return Decided(decision, assessment, path, previous, revision_of([*others, decision]))


def decide(workspace: Workspace, name: str, fields: Mapping[str, Any], reviewer: str | None, seen: str) -> Decided:
    """File the decision, which replaces all those of the revision `seen`."""
    with locked(workspace):
        decided = preview(_unchanged(workspace, name, seen), fields, reviewer)
        if decided.decision.decision == "promote" and not has_expectation(decided.decision):
            raise CasemillError(
                "Say what a good agent would have done: an expected outcome, a call to require or forbid, or words."
            )
        prepare_clone(workspace.root)
        write_text(decided.path, file_text(decided.decision))
        # The index takes it in now, so that `queue` need not load what assessing takes.
        with opened(workspace):
            return decided


def undo(workspace: Workspace, decided: Decided) -> None:
    with locked(workspace):
        _unchanged(workspace, decided.decision.incident_id, decided.revision)
        if decided.previous is None:
            decided.path.unlink()
        else:
            write_text(decided.path, decided.previous)


def _unchanged(workspace: Workspace, name: str, seen: str) -> Dossier:
    with opened(workspace) as index:
        dossier = dossier_of(index, workspace, name)
    if dossier.revision != seen:
        raise ChangedMeanwhile(
            f"The decisions on {dossier.incident_id} changed while you were at work, and it is now {dossier.status}. "
            "Nothing was saved. Look at it again."
        )
    return dossier


def _validated(fields: Mapping[str, Any]) -> Decision:
    try:
        return Decision.model_validate(fields)
    except ValidationError as error:
        raise CasemillError("\n".join(explain(problem, Decision) for problem in error.errors())) from None


def _check(decision: Decision, dossier: Dossier) -> None:
    if dossier.reason == CONSENT_REFUSED:
        raise CasemillError(f"Consent was refused for {dossier.incident_id}, so there is nothing to decide.")
    if str(decision.consent).strip().lower() in _REFUSALS and decision.consent is not None:
        raise CasemillError(f"To withdraw consent, use `casemill erase {dossier.incident_id} --reason TEXT`.")
    rules = Rules.of(dossier.workspace)
    if unknown := [each for each in decision.behaviours if each not in rules.behaviours]:
        raise CasemillError(f"behaviours: {unknown_behaviour(unknown[0], rules)}")
    fields = decision.model_dump(exclude_defaults=True)
    check_fit_for_git(fields, dossier.workspace.params.scrub, dossier.incident["messages"])
