"""Incidents, annotations and cases as rows of the validate stage's tables."""

from collections.abc import Sequence
from typing import Any

from casemill.dataset.assemble.assess import Assessment
from casemill.dataset.assemble.turns import Messages, asked, user_steps
from casemill.store.canonical import to_json
from casemill.store.cases import case_to_row
from casemill_schemas.case import Case
from casemill_schemas.criteria import ToolCallCriterion
from casemill_schemas.records import Annotation, Incident
from casemill_schemas.review import Review

TableRow = dict[str, Any]


def held_row(case_id: str, code: str, reason: str, eval_name: str | None = None) -> TableRow:
    return {"case_id": case_id, "stage": "validate", "code": code, "reason": reason, "eval": eval_name}


def candidate_row(case: Case, file: str, line: int | None) -> TableRow:
    judged = {each.name for each in case.success_criteria + case.forbidden if isinstance(each, ToolCallCriterion)}
    facts = _conversation_facts([*case.messages, *({"role": "user", "content": text} for text in case.follow_ups)])
    tools_used = sorted(judged.union(case.expected.tool_path, (each.tool for each in case.fixtures)))
    return (
        case_to_row(case)
        | facts
        | {"tools_used": tools_used, "metadata": "{}", "links": [], "file": file, "line": line}
    )


def incident_candidate_row(incident: Incident, case: Case, review: Review) -> TableRow:
    return candidate_row(case, incident["file"], incident["line"]) | _origin_facts(incident, review)


def incident_row(incident: Incident, assessment: Assessment, annotations: Sequence[Annotation]) -> TableRow:
    """All but the JSON text of the incident, which the caller already has."""
    called = [call["function"]["name"] for message in incident["messages"] for call in message.get("tool_calls", ())]
    review = assessment.review
    # Answers that decide nothing, or that disagree, still tell the queue what matters.
    risks = {each.get("risk") for each in annotations}
    return {
        "incident_id": incident["incident_id"],
        "format": incident["format"],
        "tool_call_count": len(called),
        "status": assessment.status,
        "reason": assessment.reason,
        "signals": incident.get("signals", []),
        "risk": (review and review.risk) or next((risk for risk in ("high", "medium", "low") if risk in risks), None),
        "failure_layer": review and review.failure_layer,
        "behaviours": review.behaviours if review else [],
        "slices": review.slices
        if review
        else sorted({name for each in annotations for name in each.get("slices", ())}),
        "tools_used": sorted(set(called)),
        **_conversation_facts(incident["messages"]),
        **_origin_facts(incident, review),
    }


def annotation_row(annotation: Annotation, waiting: bool) -> TableRow:
    return {**annotation, "waiting": waiting, "record": to_json(annotation)}


def _conversation_facts(messages: Messages) -> TableRow:
    return {"asked": asked(messages), "turns": len(user_steps(messages))}


def _origin_facts(incident: Incident, review: Review | None) -> TableRow:
    links = [f"ticket:{ticket}" for ticket in incident.get("ticket_ids", ())]
    if "session_id" in incident:
        links.append(f"session:{incident['session_id']}")
    if review and review.group:
        links.append(f"curator:{review.group}")
    return {
        "metadata": to_json(incident.get("metadata", {})),
        "links": sorted(links),
        "occurred_at": incident.get("time"),
        "reviewed_at": review and review.time,
        "file": incident["file"],
        "line": incident["line"],
    }
