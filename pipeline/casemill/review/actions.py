"""What the page posts. Each answer says what to tell the curator, where to go, and how to undo it."""

import secrets
from typing import Any

from flask import Blueprint, current_app, render_template, request, url_for

from casemill.curate import decisions, hiding, rulings
from casemill.curate.decisions import Decided
from casemill.curate.drafts import draft
from casemill.review import form, visit
from casemill.review.display import named
from casemill.review.language import translate
from casemill.store.errors import CasemillError

actions = Blueprint("actions", __name__)
Answer = dict[str, Any]


@actions.post("/check")
def check() -> Answer:
    dossier = visit.dossier()
    fields = form.fields_of(request.form) | {"decision": "promote"}
    # Trying criteria out needs no name yet.
    assessment = decisions.preview(dossier, fields, request.form.get("reviewer", "").strip() or "?").assessment
    failing = [each.step for each in assessment.verdicts if each.outcome == "fail" and each.step is not None]
    return {
        "html": render_template("verdict.html", assessment=assessment, stale=dossier.revision != request.form["seen"]),
        "turn": assessment.turn,
        # With an agent chosen, steps count only that agent's messages.
        "steps": [] if "agent" in fields else failing,
    }


@actions.post("/promote")
def promote() -> Answer:
    return _decide(form.fields_of(request.form) | {"decision": "promote"})


@actions.post("/reject")
def reject() -> Answer:
    return _decide({"decision": "reject", "reason": request.form.get("reason", "").strip() or None})


@actions.post("/side")
def side() -> Answer:
    """Settles a disagreement with one reviewer's answer."""
    decision = request.form["decision"]
    fields = draft(visit.dossier(), request.form["with"]).fields if decision == "promote" else {}
    return _decide(fields | {"decision": decision}) | {"go": None}


def _decide(fields: dict[str, Any]) -> Answer:
    name = request.args["id"]
    visit.close()
    decided = decisions.decide(visit.workspace(), name, fields, _reviewer(), request.form["seen"])
    assessment = decided.assessment
    token = secrets.token_hex(8)
    current_app.config["UNDOABLE"][token] = decided
    if assessment.status == "held":
        said = translate("Saved, but {name} is held: {why}", name=name, why=named("hold", assessment.code or ""))
    else:
        said = translate("Promoted {name}" if assessment.status == "promoted" else "Rejected {name}", name=name)
    return {
        "said": said,
        "go": visit.link("pages.incident" if assessment.status == "held" else "pages.next_incident", id=name),
        "undo": visit.link("actions.undo", token=token),
    }


def _reviewer() -> str:
    if name := request.form.get("reviewer", "").strip():
        return name
    raise CasemillError("Enter your name at the top of the page first.")


@actions.post("/undo")
def undo() -> Answer:
    token = request.args["token"]
    decided: Decided | None = current_app.config["UNDOABLE"].get(token)
    if decided is None:
        raise CasemillError("The page was restarted since, so this can no longer be undone. Decide again instead.")
    decisions.undo(visit.workspace(), decided)
    name, promoted = decided.decision.incident_id, decided.decision.decision == "promote"
    return {
        "said": translate("Undid the decision on {name}", name=name),
        "go": visit.link("pages.incident", id=name, undone=token if promoted else None),
    }


@actions.post("/hide")
def hide() -> Answer:
    dossier = visit.dossier()
    entry = hiding.hide(dossier, request.form["text"])
    said = translate(
        "Hidden here and from every later build. To remove it from the archive and from released versions too, "
        "run: casemill erase {name} --reason …",
        name=dossier.incident_id,
    )
    if files := hiding.files_quoting(dossier.workspace, entry):
        said += "\n" + translate(
            "It also stands in {files}. Remove it there before you commit.", files=", ".join(files)
        )
    return {"said": said, "undo": url_for("actions.unhide", entry=entry)}


@actions.post("/unhide")
def unhide() -> Answer:
    hiding.set_denied(visit.workspace(), request.args["entry"], denied=False)
    return {"said": translate("The text is shown again")}


@actions.post("/<any(allow, retire):verb>")
def rule(verb: str) -> Answer:
    given = request.form
    target, reason, reviewer = given["target"], given["reason"], _reviewer()
    if verb == "allow":
        filed = rulings.allow(visit.workspace(), target, reason, reviewer, given.get("hold"))
    else:
        filed = rulings.retire(visit.workspace(), target, reason, reviewer)
    wording = "Allowed {count} case(s), in {file}" if verb == "allow" else "Retired {count} case(s), in {file}"
    return {"said": translate(wording, count=len(filed.cases), file=visit.workspace().relative(filed.path))}
