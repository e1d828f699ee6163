"""Links between cases that expect the same specific calls, however differently their users put it."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

from casemill.grading.matching import is_prose
from casemill.scrub.surrogates import surrogates_in
from casemill.store.canonical import to_json

Call = dict[str, Any]

_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
_DATE_OR_QUANTITY = re.compile(r"\d{4}-\d\d(?:-\d\d(?:T.*)?)?|\d+-?[a-z]+|\d{1,5}(?:-\d\d?)*|\d+000")
_BOOKING_CODE = re.compile(r"[A-Z]{6}")
_KEY = re.compile(r'"[^"]*":')


def case_links(success_criteria: str, forbidden: str, asked: str) -> list[str]:
    required, banned = (
        [each for each in orjson.loads(criteria) if each["type"] == "tool_call"]
        for criteria in (success_criteria, forbidden)
    )
    never = [call for call in required if call.get("max") == 0]
    return _links([call for call in required if call not in never], banned + never, asked)


def annotation_links(record: str, asked: str) -> list[str]:
    """What a reviewer expects ties an incident to its like, also while its case is held."""
    annotation = orjson.loads(record)
    return _links(annotation.get("expected_tools") or [], annotation.get("forbidden_tools") or [], asked)


def _links(required: list[Call], banned: list[Call], asked: str) -> list[str]:
    """The required calls count as a whole, or one common lookup would chain everything together.

    Calls are specific when they name a record: in their arguments, or else in the user's words.
    """
    expectations = [("call", required)] if required else [("no call", [call]) for call in banned]
    links = []
    for kind, calls in expectations:
        spelt = sorted({(call["name"], _arguments(call)) for call in calls})
        link = f"{kind}:{to_json(spelt)}"
        if _identifiers(_KEY.sub(" ", arguments) for _, arguments in spelt):
            links.append(link)
        else:
            links += [f"{link} about {name}" for name in _identifiers([_unnumbered(asked)])]
    return links


def _arguments(call: Call) -> str:
    exact = {name: value for name, value in call.get("arguments", {}).items() if not is_prose(name, value)}
    return _unnumbered(to_json(exact))


def _unnumbered(text: str) -> str:
    """A surrogate names no record, since each incident numbers its own from the start."""
    for match in reversed(surrogates_in(text)):
        text = f"{text[: match.start()]}anon{text[match.end() :]}"
    return text


def _identifiers(texts: Iterable[str]) -> list[str]:
    """Order numbers, account names, booking codes and the like."""
    tokens = {token for text in texts for token in _TOKEN.findall(text) if len(token) >= 5}
    return sorted(
        token
        for token in tokens
        if _BOOKING_CODE.fullmatch(token) or (re.search(r"\d", token) and not _DATE_OR_QUANTITY.fullmatch(token))
    )
