"""Values as the templates show them."""

import json
from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

from casemill.curate.conversation import Called
from casemill.curate.drafts import stated
from casemill.dataset.assemble.reviews import disagreements
from casemill.review.language import translate, wordings
from casemill.scrub.surrogates import surrogates_in
from casemill_schemas.criteria import Criterion, JudgeCriterion, TextCriterion, ToolCallCriterion


def marked(text: str) -> Markup:
    """The text, escaped, with its surrogates highlighted."""
    parts, position = [], 0
    for found in surrogates_in(text):
        parts += [escape(text[position : found.start()]), Markup("<mark>{}</mark>").format(found[0])]
        position = found.end()
    return Markup().join([*parts, text[position:]])


def indented(text: str) -> str:
    """JSON with a line for each value. Any other text stays as it is."""
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False) if text.startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text


def plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def spelt(value: Any) -> str:
    """A field of a review, with an item on each line and calls as they are written in the conversation."""
    if isinstance(value, list):
        return "\n".join(map(spelt, value)) or translate("none")
    if isinstance(value, dict) and "name" in value and "type" not in value:
        return f"{value['name']}({plain(value['arguments'])})" if value.get("arguments") else value["name"]
    return plain(value)


def demand(criterion: Criterion, forbidden: bool) -> str:
    """What a criterion asks of the agent, in a few words."""
    if isinstance(criterion, ToolCallCriterion):
        wording = "Never calls {name}" if forbidden else "Calls {name}" if criterion.least else "May call {name}"
        return translate(wording, name=criterion.name)
    if isinstance(criterion, TextCriterion) and criterion.contains:
        return translate(
            "Never says “{words}”" if forbidden else "Says “{words}”", words=" / ".join(criterion.contains)
        )
    if isinstance(criterion, JudgeCriterion):
        return translate("A judge agrees: {rubric}", rubric=criterion.rubric or "; ".join(criterion.claims))
    return named("criterion", criterion.type)


def named(kind: str, name: str) -> str:
    """The wording of a signal, a field or a hold. One that has none is shown by its name."""
    key = f"{kind}.{name}"
    return translate(key) if key in wordings("en") else name.replace("_", " ")


def advice(code: str) -> str:
    return translate(f"advice.{code}") if f"advice.{code}" in wordings("en") else ""


FILTERS: dict[str, Callable[..., Any]] = {
    "marked": marked,
    "indented": indented,
    "plain": plain,
    "spelt": spelt,
    "number": "{:,}".format,
}
HELPERS: dict[str, Callable[..., Any]] = {
    "advice": advice,
    "demand": demand,
    "disagreements": disagreements,
    "is_call": lambda entry: isinstance(entry, Called),
    "named": named,
    "stated": stated,
}
