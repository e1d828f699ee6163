"""The testing criteria of a hosted eval, as criteria for one row."""

import re
from typing import Any, get_args

from casemill.grading.legacy_template import as_text, escape, fields, look_up, render
from casemill.migrate.hosted_files import listed
from casemill.migrate.judges import add_rubric
from casemill.migrate.old_eval import Json, OldEval, Refused
from casemill.migrate.shapes import opaque
from casemill.store.canonical import to_json
from casemill_schemas.legacy_criteria import LegacyCriterion, Metric, Operation

_VARIABLE = re.compile(r"\{\{\s*(item|sample)((?:[.\[][^{}]*?)?)\s*\}\}")
_READABLE = ("output_text", "output_json", "output_choices")
_CALLED_TOOL = re.compile(r"\{output_tools\[\d+\]\.function\.name\}")


def resolved(template: Any, item: Json) -> str:
    """With the item's values filled in, and the model's answer left as `legacy_template` fields."""
    text, end, parts = str(template), 0, []
    for variable in _VARIABLE.finditer(text):
        path = variable[2].removeprefix(".")
        try:
            value = f"{{output_{path.removeprefix('output_')}}}" if variable[1] == "sample" else _value(item, path)
        except LookupError:
            raise Refused(f"it has no `{path}`, which a template needs") from None
        parts += [escape(text[end : variable.start()]), value]
        end = variable.end()
    return "".join(parts) + escape(text[end:])


def message_text(content: Any) -> str:
    """Content is a string, one part, or a list of both."""
    if isinstance(content, list):
        return "\n".join(map(message_text, content))
    if isinstance(content, dict) and not isinstance(content.get("text"), str):
        raise Refused("it holds an image or audio, and cases are text")
    return content["text"] if isinstance(content, dict) else "" if content is None else str(content)


def criteria_for(old: OldEval, grader: Json, item: Json) -> list[Json]:
    kind, name = str(grader.get("type")), str(grader.get("name") or grader.get("type"))
    if kind in ("string_check", "text_similarity"):
        carried = _comparison(grader, name, item)
    elif kind in ("label_model", "score_model"):
        carried = _judge(old, grader, name, item)
    else:
        carried = []
    if not carried:
        old.notes.append(f"the {kind} grader {name} is not carried, so no case passes until it is replaced or dropped")
    return carried or [opaque(kind, str(grader.get("source") or to_json(grader)), name)]


def _value(item: Json, path: str) -> str:
    return escape(as_text(look_up(item, path)))


def _reads(templates: list[str], known: tuple[str, ...]) -> bool:
    """Whether they depend on the model's answer, and only on parts of it that casemill has."""
    paths = [path for template in templates for path in fields(template)]
    return bool(paths) and all(path.startswith(known) for path in paths)


def _comparison(grader: Json, name: str, item: Json) -> list[Json]:
    text, reference = (resolved(grader.get(key, ""), item) for key in ("input", "reference"))
    operation, metric = str(grader.get("operation")).replace("neq", "ne"), grader.get("evaluation_metric")
    test: Json
    if grader["type"] == "string_check":
        # How the service printed anything but text is not documented.
        exact = set(fields(text) + fields(reference)) == {"output_text"}
        known, test = operation in get_args(Operation), {"operation": operation}
    else:
        exact, known = False, metric in get_args(Metric)
        test = {"metric": metric, "threshold": _number(grader.get("pass_threshold"), 0.5)}
    if not (known and _reads([text, reference], (*_READABLE, "output_tools"))):
        return []
    criterion = LegacyCriterion.model_validate(
        {"type": "legacy", "grader": grader["type"], "name": name, "input": text, "ideal": [reference]}
        | {"fidelity": "exact" if exact else "approximate"}
        | test
    )
    carried = [criterion.model_dump(exclude_defaults=True)]
    if test == {"operation": "eq"} and _CALLED_TOOL.fullmatch(text) and (tool := render(reference, {})):
        # The old check implies this one, which tells coverage and the scripted agent what is to be called.
        carried.append({"type": "tool_call", "name": tool, "count_failed": True, "fidelity": "approximate"})
    return carried


def _judge(old: OldEval, grader: Json, name: str, item: Json) -> list[Json]:
    if grader["type"] == "label_model":
        labels, passing = ([str(label) for label in _items(grader, key)] for key in ("labels", "passing_labels"))
        reading: Json = {"choices": labels, "passing": (old.plan and old.plan.passing) or passing, "match": "label"}
        request = f"On the last line, write only one of these labels: {', '.join(labels)}"
    else:
        low, high, *_ = (_number(end, 1) for end in [*(_items(grader, "range") or [0]), 1])
        reading = {"threshold": _number(grader.get("pass_threshold"), (low + high) / 2)}
        request = f"On the last line, write only your score: a number from {low:g} to {high:g}."
    messages = [
        {
            "role": str(message.get("role", "user")).replace("developer", "system"),
            "content": resolved(message_text(message.get("content")), item),
        }
        for message in listed(grader.get("input"))
    ]
    if not _reads([message["content"] for message in messages], _READABLE) or [] in reading.values():
        return []
    messages[-1]["content"] += "\n\n" + escape(request)
    definition = {"messages": grader["input"], "model": grader.get("model")} | reading
    return [add_rubric(old, name, definition) | {"classify": reading | {"messages": messages, "answer_last": True}}]


def _items(grader: Json, key: str) -> list[Any]:
    return grader[key] if isinstance(grader.get(key), list) else []


def _number(value: Any, default: float) -> float:
    return float(value if isinstance(value, int | float) else default)
