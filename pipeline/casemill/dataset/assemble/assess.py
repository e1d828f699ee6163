"""What becomes of an incident. The build and the curator's commands both ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from pydantic import ValidationError

from casemill.dataset.assemble.build import build_case
from casemill.dataset.assemble.fairness import check_can_be_passed
from casemill.dataset.assemble.hold import Hold
from casemill.dataset.assemble.reviews import has_expectation, merge, standing, to_review
from casemill.grading.grade import grade
from casemill.grading.verdict import Verdict, overall
from casemill.scrub.surrogates import surrogates_in
from casemill.store.canonical import to_json
from casemill.store.documents import explain
from casemill.store.errors import suggest
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.records import Annotation, Incident
from casemill_schemas.review import Decision, Review
from casemill_schemas.tools import Tools

CONSENT_REFUSED = "consent was refused"


class Rules(NamedTuple):
    tools: Tools
    behaviours: tuple[str, ...] = ()
    consent: bool | str | None = None

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        behaviours = tuple(each.id for each in workspace.spec.behaviours)
        return cls(workspace.tools, behaviours, workspace.params.consent)


@dataclass
class Assessment:
    status: Literal["pending", "promoted", "held", "rejected"] = "pending"
    code: str | None = None  # the kind of hold
    reason: str | None = None
    review: Review | None = None  # the standing answers, merged
    case: Case | None = None  # also when held, if one could be built
    turn: int | None = None  # the user turn at which its context ends
    verdicts: Sequence[Verdict] = ()  # on the recorded trace

    @property
    def catches(self) -> bool | None:
        """Whether the recorded trace fails the criteria. None when only a judge or a run could tell."""
        return {"fail": True, "pass": False}.get(overall(self.verdicts))


def refuses_consent(incident: Incident, annotations: Sequence[Annotation], decisions: Sequence[Decision]) -> bool:
    answers = incident.get("consent"), *(each.get("consent") for each in annotations), *(d.consent for d in decisions)
    return any(answer is False for answer in answers)


def assess(
    incident: Incident, annotations: Sequence[Annotation], decisions: Sequence[Decision], rules: Rules
) -> Assessment:
    if refuses_consent(incident, annotations, decisions):
        return Assessment("rejected", reason=CONSENT_REFUSED)
    assessment = Assessment()
    try:
        if reviews := standing([to_review(each) for each in annotations], decisions):
            assessment.review = review = merge(reviews)
            if review.decision == "reject":
                assessment.status = "rejected"
                assessment.reason = f"rejected by {review.reviewer or 'a reviewer'}" + (
                    f": {review.reason}" if review.reason else ""
                )
            else:
                _promote(assessment, incident, annotations, review, rules)
    except Hold as hold:
        assessment.status, assessment.code, assessment.reason = "held", hold.code, hold.reason
    except ValidationError as error:
        assessment.status, assessment.code = "held", "invalid"
        assessment.reason = f"no case can be made of it: {explain(error.errors()[0], Case)}"
    return assessment


def _promote(
    assessment: Assessment, incident: Incident, annotations: Sequence[Annotation], review: Review, rules: Rules
) -> None:
    if not has_expectation(review):
        raise Hold("no_expectation", "no expectation is stated; give an expected outcome, tools or words")
    case, assessment.turn, recorded = build_case(incident, review, rules.tools)
    assessment.case, assessment.verdicts = case, grade(case, recorded)

    if not review.reviewer:
        raise Hold("no_reviewer", "no reviewer is named; fill in the reviewer column, or use `casemill promote`")
    if not any((incident.get("consent"), review.consent, rules.consent, *(a.get("consent") for a in annotations))):
        raise Hold("no_consent", "no consent is recorded; state it on the incident, the annotation or in params.yaml")
    if unknown := [name for name in case.behaviours if name not in rules.behaviours]:
        raise Hold("unknown_behaviour", unknown_behaviour(unknown[0], rules))
    _check_linked(case, incident, annotations)
    if assessment.catches is False:
        raise Hold(
            "not_caught",
            "the recorded trace passes every criterion, so the case would not catch the incident; "
            "state what the agent got wrong",
        )
    check_can_be_passed(case)
    assessment.status = "promoted"
    if assessment.catches is None:
        cause = next(verdict.reason for verdict in assessment.verdicts if verdict.outcome == "could_not_run")
        assessment.reason = f"whether it catches the incident is unknown: {cause}"


def unknown_behaviour(name: str, rules: Rules) -> str:
    return f"the behaviour {name} is not in data/spec.yaml. {suggest(name, rules.behaviours)}"


def _check_linked(case: Case, incident: Incident, annotations: Sequence[Annotation]) -> None:
    if unlinked := {value for each in annotations for value in each.get("unlinked", ())}:
        criteria = case.model_dump(include={"success_criteria", "forbidden"}, exclude_defaults=True)
        if used := (unlinked & _surrogates(criteria)) - _surrogates(incident["messages"]):
            raise Hold(
                "unlinked",
                f"the annotation and the raw incident were never in the inbox together, so {min(used)} matches "
                "nothing in it; state the criteria in the scrubbed values with `casemill promote`",
            )


def _surrogates(value: object) -> set[str]:
    return {match[0] for match in surrogates_in(to_json(value))}
