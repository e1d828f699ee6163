"""Texts of migrated graders that name parts of the agent's answer, such as `{output_tools[0].function.name}`."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

_FIELD = re.compile(r"\{\{|\}\}|\{(output_[^{}]*)\}")
_STEP = re.compile(r"[^.\[\]'\"]+")


def escape(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def fields(template: str) -> list[str]:
    return [path for path in _FIELD.findall(template) if path]


def render(template: str, answer: Mapping[str, Any]) -> str:
    """What the answer lacks is empty."""

    def fill(found: re.Match[str]) -> str:
        try:
            return as_text(look_up(answer, found[1])) if found[1] else found[0][0]
        except LookupError:
            return ""

    return _FIELD.sub(fill, template)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def look_up(value: Any, path: str) -> Any:
    """The value at a path such as `a.b[0]`, which may step into JSON text. Raises LookupError if there is none."""
    for step in _STEP.findall(path):
        try:
            value = orjson.loads(value) if isinstance(value, str) else value
            value = value[int(step) if isinstance(value, list) else step]
        except (TypeError, ValueError):
            raise LookupError(path) from None
    return value
