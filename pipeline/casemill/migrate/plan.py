"""What `migrate.yaml` adds to the rows of an eval."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from casemill.grading.legacy_template import as_text, look_up
from casemill.grading.scripted import expected_calls
from casemill.migrate.old_eval import Json, OldEval, Refused, Shaped
from casemill.migrate.shapes import is_chat, tool_definitions
from casemill.store.documents import explain, load, read_documents
from casemill.store.errors import CasemillError, suggest
from casemill_schemas.case import Case, Fixture
from casemill_schemas.migration import CaseTemplate, EvalPlan, MigrationPlan

PLAN_FILE = "migrate.yaml"
PLAN_NAME = f"data/legacy/{PLAN_FILE}"
_ACTIONS = ("tool_call", "tool_order", "state", "handoff", "only_expected_writes")
_PLACEHOLDER = re.compile(r"\{\{\s*([^{}]+?)\s*\}\}")


def attach_plans(evals: list[OldEval], folder: Path) -> None:
    """An entry for an eval's name wins over one for an alias, and that over one for a set."""
    path = folder / PLAN_FILE
    plans = load(path, MigrationPlan, PLAN_NAME).root if path.exists() else {}
    known = {name for old in evals for name in (old.name, *old.aliases, *old.sets)}
    for name in sorted(plans.keys() - known):
        line = next(read_documents(path, PLAN_NAME)).line([name])
        raise CasemillError(f"{PLAN_NAME}, line {line}: no old eval is called {name}. {suggest(name, known)}")
    for old in evals:
        old.plan = next((plans[name] for name in (old.name, *old.aliases, *old.sets) if name in plans), None)
        if old.plan and old.plan.grader and old.plan.grader != old.grader:
            old.grader, old.fidelity = old.plan.grader, "approximate"


def reshapes(plan: EvalPlan | None) -> bool:
    return bool(plan and (plan.goal or plan.grader or plan.ideal))


def reshaped(plan: EvalPlan, shaped: Shaped, sample: Json, row: int) -> Shaped:
    """The row with the plan's goal, ideal and grader."""
    messages = shaped.input if is_chat(shaped.input) else []
    asked = next((each["content"] for each in messages[::-1] if each["role"] == "user"), shaped.input)
    values = _values(plan, sample, row, asked, shaped.ideal)
    if plan.goal:
        context = messages[:-1] if messages and messages[-1]["role"] == "user" else messages
        shaped = shaped._replace(input=[*context, {"role": "user", "content": as_text(_filled(plan.goal, values))}])
    if plan.ideal:
        filled = _filled(plan.ideal, values)
        shaped = shaped._replace(
            ideal=[as_text(x) for each in filled for x in (each if isinstance(each, list) else [each])]
        )
    return Shaped(shaped.input, shaped.ideal) if plan.grader else shaped


def checks_actions(plan: EvalPlan) -> bool:
    written: list[Any] = [plan.success_criteria, plan.forbidden]
    criteria = [each for section in written for each in (section if isinstance(section, list) else [section])]
    return any(isinstance(criterion, str) or criterion.get("type") in _ACTIONS for criterion in criteria)


def planned_case(plan: EvalPlan, fields: Json, sample: Json, row: int) -> Case:
    """The case that `fields` describe, with all that the plan adds. Raises Refused if the row does not fit it."""
    values = _values(plan, sample, row, fields["goal"], sample.get("ideal"))
    written = plan.model_fields_set & CaseTemplate.model_fields.keys() - {"goal"}
    added = {name: _filled(getattr(plan, name), values) for name in sorted(written) if getattr(plan, name)}
    try:
        new = Case.model_validate(
            {"case_id": fields["case_id"], "messages": fields["messages"]} | _with_tools(added, sample)
        )
    except ValidationError as error:
        raise Refused(f"with its values, {explain(error.errors()[0], Case).rstrip('.')}") from None
    for criterion in (*new.success_criteria, *new.forbidden):
        criterion.fidelity = criterion.fidelity or "approximate"
    case = Case.model_validate(fields)
    if new.success_criteria or new.forbidden:
        case.success_criteria = [each for each in case.success_criteria if plan.keep_grader and each.type != "opaque"]
    for name in ("success_criteria", "fixtures", "slices"):
        setattr(new, name, getattr(new, name) + getattr(case, name))
    case = case.model_copy(update={name: value for name, value in new if name in {*added, "available_tools"} and value})
    case.kind = plan.kind or ("task" if case.available_tools or checks_actions(plan) else "text")
    return _playable(case) if case.kind == "task" else case


def _with_tools(added: Json, sample: Json) -> Json:
    """Tools may be in any of OpenAI's shapes, and those of the row serve when the plan has none."""
    tools = added.get("available_tools") or sample.get("tools") or sample.get("functions")
    return added | {"available_tools": tool_definitions(tools)}


def _playable(case: Case) -> Case:
    """An agent needs a user's request, and an answer from each tool that it must call."""
    if [message["role"] for message in case.messages] == ["system"]:
        case.messages = [case.messages[0] | {"role": "user"}]
    expected = dict.fromkeys(name for name, _ in expected_calls(case))
    if unknown := [name for name in expected if name not in {tool.name for tool in case.available_tools}]:
        raise Refused(f"a criterion expects {unknown[0]}, which is not in `available_tools`")
    unanswered = [name for name in expected if name not in {fixture.tool for fixture in case.fixtures}]
    case.fixtures = [*case.fixtures, *(Fixture(tool=name, returns={"ok": True}, synthetic=True) for name in unanswered)]
    return case


def _values(plan: EvalPlan, sample: Json, row: int, asked: Any, ideal: Any) -> Json:
    ideal = ideal[0] if isinstance(ideal, list) and ideal else ideal
    texts = {name: text for name, text in {"input": asked, "ideal": ideal}.items() if isinstance(text, str)}
    found = (re.search(pattern, text) for pattern in plan.extract[::-1] for text in list(texts.values())[::-1])
    extracted = {name: text for match in found if match for name, text in match.groupdict().items() if text is not None}
    return {"row": sample, "item": sample} | sample | texts | extracted | plan.values.get(row, {})


def _filled(template: Any, values: Json) -> Any:
    """A placeholder that stands alone keeps the type of its value."""

    def value_of(placeholder: re.Match[str]) -> Any:
        try:
            return look_up(values, placeholder[1])
        except LookupError:
            raise Refused(f"the row has no value for {{{{ {placeholder[1]} }}}}") from None

    if isinstance(template, dict):
        return {_filled(key, values): _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if alone := _PLACEHOLDER.fullmatch(template):
        return value_of(alone)
    return _PLACEHOLDER.sub(lambda placeholder: as_text(value_of(placeholder)), template)
