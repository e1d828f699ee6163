"""What a promotion starts from, so that a curator types only what differs from the answers already given."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from casemill.curate.dossier import Dossier
from casemill.dataset.assemble.reviews import disagreements, merge, standing, to_review
from casemill.store.errors import CasemillError, suggest
from casemill_schemas.review import Review

# These describe one answer, not the case. A reviewer's free comment also stays out of git this way.
_OWN = {"incident_id", "decision", "reviewer", "time", "reason", "overrides"}


class Draft(NamedTuple):
    fields: dict[str, Any]
    disputed: dict[str, dict[str, Any]]
    """The fields left out because reviewers disagree, with what each of them says."""

    def changed(self, changes: Mapping[str, Any]) -> "Draft":
        return Draft(
            {**self.fields, **changes}, {key: said for key, said in self.disputed.items() if key not in changes}
        )

    def settled(self) -> dict[str, Any]:
        """The fields, of which none may be in dispute."""
        if self.disputed:
            names = sorted({name for said in self.disputed.values() for name in said})
            raise CasemillError(
                f"{' and '.join(names)} disagree on {', '.join(self.disputed)}. "
                f"State your own value, or start from one answer with `--from {shlex.quote(names[0])}`."
            )
        return self.fields


def answers(dossier: Dossier) -> list[Review]:
    """Every annotation, then every decision."""
    return [*map(to_review, dossier.annotations), *dossier.decisions]


def draft(dossier: Dossier, start_from: str | None = None) -> Draft:
    """From the standing decisions, or else the annotations. With `start_from`, from that person's last answer."""
    reviews = _answers_of(dossier, start_from) if start_from else _promoting(dossier)
    if not reviews:
        return Draft({}, {})
    disputed = {
        key: {each.reviewer or "an unnamed reviewer": stated(each)[key] for each in reviews if key in stated(each)}
        for key in disagreements(reviews)
    }
    blank = {key: Review.model_fields[key].get_default(call_default_factory=True) for key in disputed}
    return Draft(stated(merge([each.model_copy(update=blank) for each in reviews])), disputed)


def stated(review: Review) -> dict[str, Any]:
    return review.model_dump(exclude=_OWN, exclude_defaults=True)


def _promoting(dossier: Dossier) -> list[Review]:
    annotations = [to_review(each) for each in dossier.annotations]
    # An answer that decides nothing may still give the risk or the slices.
    for reviews in (standing([], dossier.decisions), standing(annotations, []), annotations):
        if promoting := [each for each in reviews if each.decision != "reject"]:
            return promoting
    return []


def _answers_of(dossier: Dossier, name: str) -> list[Review]:
    known = {
        each.reviewer: each for each in sorted(answers(dossier), key=lambda each: each.time or "") if each.reviewer
    }
    if name not in known:
        raise CasemillError(f"{name} has not reviewed {dossier.incident_id}. {suggest(name, known)}")
    return [known[name]]
