"""`migrate.yaml`, and the values that its placeholders take from a row."""

import re
from pathlib import Path
from typing import Any

from casemill.grading.legacy_template import as_text, look_up
from casemill.migrate.old_eval import Json, OldEval, Refused, Shaped
from casemill.migrate.shapes import is_chat
from casemill.store.documents import load, read_documents
from casemill.store.errors import CasemillError, suggest
from casemill_schemas.migration import EvalPlan, MigrationPlan

PLAN_FILE = "migrate.yaml"
PLAN_NAME = f"data/legacy/{PLAN_FILE}"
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
    values = row_values(plan, sample, row, asked, shaped.ideal)
    if plan.goal:
        context = messages[:-1] if messages and messages[-1]["role"] == "user" else messages
        shaped = shaped._replace(input=[*context, {"role": "user", "content": as_text(filled(plan.goal, values))}])
    if plan.ideal:
        ideals = filled(plan.ideal, values)
        shaped = shaped._replace(
            ideal=[as_text(x) for each in ideals for x in (each if isinstance(each, list) else [each])]
        )
    return Shaped(shaped.input, shaped.ideal) if plan.grader else shaped


def row_values(plan: EvalPlan, sample: Json, row: int, asked: Any, ideal: Any) -> Json:
    ideal = ideal[0] if isinstance(ideal, list) and ideal else ideal
    texts = {name: text for name, text in {"input": asked, "ideal": ideal}.items() if isinstance(text, str)}
    found = (re.search(pattern, text) for pattern in plan.extract[::-1] for text in list(texts.values())[::-1])
    extracted = {name: text for match in found if match for name, text in match.groupdict().items() if text is not None}
    return {"row": sample, "item": sample} | sample | texts | extracted | plan.values.get(row, {})


def filled(template: Any, values: Json) -> Any:
    """A placeholder that stands alone keeps the type of its value."""

    def value_of(placeholder: re.Match[str]) -> Any:
        try:
            return look_up(values, placeholder[1])
        except LookupError:
            raise Refused(f"the row has no value for {{{{ {placeholder[1]} }}}}") from None

    if isinstance(template, dict):
        return {filled(key, values): filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if alone := _PLACEHOLDER.fullmatch(template):
        return value_of(alone)
    return _PLACEHOLDER.sub(lambda placeholder: as_text(value_of(placeholder)), template)
