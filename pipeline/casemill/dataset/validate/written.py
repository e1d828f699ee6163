"""Checks on the cases that people write."""

from casemill.dataset.assemble.assess import Rules, unknown_behaviour
from casemill.dataset.assemble.fairness import check_tools_exist
from casemill.dataset.assemble.hold import Hold
from casemill.dataset.authored import Authored, check_ids_are_unique
from casemill.dataset.validate.rows import TableRow, candidate_row, held_row
from casemill.store.errors import CasemillError
from casemill_schemas.case import Case
from casemill_schemas.criteria import JudgeCriterion


def check_behaviours(authored: Authored, rules: Rules) -> None:
    # An export brings its behaviours into a workspace that may have no spec yet.
    citing = [
        (each.file, each.case.behaviours)
        for each in authored.cases
        if rules.behaviours or not each.file.endswith(".jsonl")
    ]
    citing += [(each.file, each.decision.behaviours) for each in authored.decisions]
    for file, behaviours in citing:
        if unknown := [name for name in behaviours if name not in rules.behaviours]:
            raise CasemillError(f"{file}: {unknown_behaviour(unknown[0], rules)}")


def authored_candidates(authored: Authored) -> tuple[list[TableRow], list[TableRow]]:
    """The rows of the cases that can be run, and the holds of the others."""
    check_ids_are_unique(authored.cases)
    candidates, held = [], []
    for case, file, line in authored.cases:
        try:
            candidates.append(candidate_row(_completed(case), file, line))
        except Hold as hold:
            held.append(held_row(case.case_id, hold.code, f"{hold.reason} ({file}, line {line})"))
    return candidates, held


def _completed(case: Case) -> Case:
    check_tools_exist(case)
    criteria = case.success_criteria
    if not criteria and (case.expected.outcome or case.expected.claims) and not case.forbidden:
        criteria = [JudgeCriterion(type="judge", rubric=case.expected.outcome or "", claims=case.expected.claims)]
    if not criteria and not case.forbidden:
        raise Hold("no_expectation", "nothing says how to judge it; give success_criteria or an expected outcome")
    return case.model_copy(update={"success_criteria": criteria, "origins": case.origins or [f"case:{case.case_id}"]})
