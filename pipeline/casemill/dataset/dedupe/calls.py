"""Links between cases that expect the same specific calls, however differently their users put it."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from casemill.scrub.surrogates import SURROGATE
from casemill.store.canonical import to_json

_SURROGATE = re.compile(SURROGATE)
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
_DATE_OR_MEASURE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:T.*)?)?|\d+-?[a-z]+|\d{1,5}(?:-\d\d?)*|\d+000")
_KEY = re.compile(r'[\w.-]*\{|"[^"]*":')
_CODE = re.compile(r"[A-Z]{6}")


def call_links(success_criteria: str, forbidden: str, asked: str) -> list[str]:
    """Calls are specific when they name a record, in their arguments or else in the user's words."""
    required = sorted({_spelt(call) for call in _calls(success_criteria) if call.get("max") != 0})
    banned = [_spelt(call) for call in _calls(forbidden)]
    expectations = [f"call:{' '.join(required)}"] if required else [f"no call:{call}" for call in banned]
    links = []
    for expectation in expectations:
        if any(_identifiers(_KEY.sub(" ", expectation))):
            links.append(expectation)
        else:
            links.extend(f"{expectation} about {name}" for name in _identifiers(asked))
    return links


def _calls(criteria: str) -> list[dict[str, Any]]:
    return [each for each in orjson.loads(criteria) if each["type"] == "tool_call"]


def _spelt(call: dict[str, Any]) -> str:
    arguments = {
        name: value
        for name, value in call.get("arguments", {}).items()
        if not (isinstance(value, str) and len(value.split()) >= 5)
    }
    return call["name"] + _SURROGATE.sub("", to_json(arguments))


def _identifiers(text: str) -> Iterator[str]:
    """Order numbers, booking codes and the like. A surrogate is none: each incident numbers its own from 1."""
    for token in _TOKEN.findall(_SURROGATE.sub(" ", text)):
        has_digit = not token.replace("-", "").replace("_", "").isalpha()
        if (has_digit and len(token) >= 5 and not _DATE_OR_MEASURE.fullmatch(token)) or _CODE.fullmatch(token):
            yield token
