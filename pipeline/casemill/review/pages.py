"""The views that only read."""

from itertools import islice
from typing import Any, get_args

from flask import Blueprint, abort, current_app, redirect, render_template, request
from werkzeug import Response

from casemill.curate import holds
from casemill.curate.cases import case_file, similar_cases
from casemill.curate.conversation import turns_of
from casemill.curate.dossier import annotations_on, filed_on, find_incident, revision_of
from casemill.curate.drafts import Draft, answers, draft, stated
from casemill.curate.masking import headline
from casemill.curate.queue import cursor_after, entries, rows, slice_counts, status_counts
from casemill.dataset.assemble.reviews import standing, to_review
from casemill.grading.trace import Trace
from casemill.review import form, visit
from casemill.scrub.lists import apply_deny
from casemill_schemas.base import FailureLayer, Risk
from casemill_schemas.records import Bundle

QUEUE_ROWS = 25
HELD_ROWS = 10
GAP_ROWS = 200

pages = Blueprint("pages", __name__)


def _page(name: str, **values: Any) -> str:
    index = visit.index()
    totals = {
        "queue": status_counts(index)["pending"],
        "held": sum(kind.size for kind in holds.hold_kinds(index)),
        "gaps": holds.gap_count(index),
    }
    return render_template(f"{name}.html", totals=totals, **values)


@pages.get("/")
def queue() -> str:
    index, filters = visit.index(), visit.filters()
    found = list(islice(entries(index, visit.workspace(), filters, _after()), QUEUE_ROWS + 1))
    return _page(
        "queue",
        entries=found[:QUEUE_ROWS],
        more=len(found) > QUEUE_ROWS,
        filters=filters,
        statuses=status_counts(index),
        slices=slice_counts(index, filters.status),
    )


def _after() -> int:
    return min(max(request.args.get("after", 0, int), 0), 2**62)


@pages.get("/incident")
def incident() -> str:
    dossier, index = visit.dossier(), visit.index()
    messages = dossier.incident["messages"]
    undone = current_app.config["UNDOABLE"].get(request.args.get("undone"))
    start = Draft(stated(undone.decision), {}) if undone else draft(dossier, request.args.get("from"))
    return _page(
        "incident",
        dossier=dossier,
        turns=turns_of(messages),
        answers=answers(dossier),
        similar=similar_cases(index, dossier),
        draft=start,
        carried=form.without_input(start.fields),
        cards=[
            form.card(dossier.incident, key, each) for key in form.CALL_FIELDS for each in start.fields.get(key, ())
        ],
        tools=sorted(
            {*(tool["name"] for tool in dossier.incident["tools"]), *(call.name for call in Trace(messages).calls)}
        ),
        agents=sorted({each["agent"] for each in messages if "agent" in each}),
        behaviours=dossier.workspace.spec.behaviours,
        slices=slice_counts(index),
        risks=get_args(Risk),
        layers=get_args(FailureLayer),
    )


@pages.get("/next")
def next_incident() -> Response:
    """The next row of the queue, which starts again after its last; or the queue itself, when no other is left."""
    index, filters, name = visit.index(), visit.filters(), request.args["id"]
    current = find_incident(index, name)
    for after in (cursor_after(current, filters) if current else 0, 0):
        for row in rows(index, filters, after):
            if row["incident_id"] != name:
                return redirect(visit.link("pages.incident", id=row["incident_id"]))
    return redirect(visit.link("pages.queue"))


@pages.get("/card")
def card() -> str:
    """The inputs for a recorded call, by its number, or for a tool, by its name."""
    incident, field = visit.dossier().incident, request.args["field"]
    if "name" in request.args:
        return render_template("card.html", card=form.card(incident, field, {"name": request.args["name"]}))
    call = dict(enumerate(Trace(incident["messages"]).calls, 1)).get(request.args.get("call", 0, int)) or abort(404)
    recorded = {"name": call.name, "arguments": call.arguments}
    return render_template("card.html", card=form.card(incident, field, recorded, recorded=True))


@pages.get("/case")
def case() -> str:
    found = case_file(visit.index(), visit.workspace(), request.args["id"])
    turns = turns_of(found.case.messages) if found.case else []
    return _page("case", file=found, turns=turns, is_incident=bool(find_incident(visit.index(), found.case_id)))


@pages.get("/held")
def held() -> str:
    index = visit.index()
    kinds = holds.hold_kinds(index)
    asked = (request.args.get("code"), request.args.get("eval"))
    kind = next((each for each in kinds if (each.code, each.eval) == asked), kinds[0] if kinds else None)
    found = holds.held_of_kind(index, kind, request.args.get("after", ""), HELD_ROWS + 1) if kind else []
    shown = [(each, _held_incident(each.case_id)) for each in found[:HELD_ROWS]]
    return _page("held", kinds=kinds, kind=kind, held=shown, more=len(found) > HELD_ROWS, liftable=holds.LIFTABLE)


def _held_incident(name: str) -> dict[str, Any] | None:
    """From the index alone, as ten conversations may lie in ten parts of the file."""
    index, workspace = visit.index(), visit.workspace()
    if (row := find_incident(index, name)) is None:
        return None
    annotations = apply_deny(Bundle(None, annotations_on(index, name)), workspace.params.scrub).annotations
    decisions = [each.decision for each in filed_on(index, name)]
    return {
        "asked": headline(row["asked"], workspace),
        "answers": standing([to_review(each) for each in annotations], decisions),
        "revision": revision_of(decisions),
    }


@pages.get("/gaps")
def gaps() -> str:
    statements = {f"behaviour:{each.id}": each.statement for each in visit.workspace().spec.behaviours}
    return _page("gaps", gaps=holds.gaps(visit.index(), GAP_ROWS), statements=statements)
