"""Arguments that met their tool's schema must still meet it.

A surrogate keeps its value's layout, which is nearly always enough. Where it is not, the stored schema gives way.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import orjson

from casemill.scrub.records import Record
from casemill.store.canonical import to_json

if TYPE_CHECKING:
    from jsonschema import ValidationError

_LIMITS = ("pattern", "format", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_HAS_LIMIT = re.compile(f'"(?:{"|".join(_LIMITS)})":')


def still_valid(incident: Record, raw: Record) -> Record:
    """The scrubbed incident, without the limits of its tools' schemas that only a surrogate breaks."""
    if not incident["tools"] or not _HAS_LIMIT.search(to_json(incident["tools"])):
        return incident
    tools = deepcopy(incident["tools"])
    schemas = {
        tool["name"]: (tool.get("parameters", {}), raw_tool.get("parameters", {}))
        for tool, raw_tool in zip(tools, raw["tools"], strict=True)
    }
    for call, raw_call in zip(_calls(incident), _calls(raw), strict=True):
        if call != raw_call and call["name"] in schemas:
            schema, raw_schema = schemas[call["name"]]
            # A limit that the recorded call broke stays, since that may be the incident.
            broken = {tuple(error.absolute_schema_path) for error in _errors(raw_schema, raw_call["arguments"])}
            for error in _errors(schema, call["arguments"]):
                if tuple(error.absolute_schema_path) not in broken:
                    _lift(error)
    return incident | {"tools": tools}


def _calls(incident: Record) -> Iterator[Record]:
    return (call["function"] for message in incident["messages"] for call in message.get("tool_calls", ()))


def _errors(schema: Any, arguments: str) -> list["ValidationError"]:
    from jsonschema import Draft202012Validator, FormatChecker
    from referencing import Registry

    # The empty registry keeps a remote $ref from being fetched.
    validator = Draft202012Validator(schema, registry=Registry(), format_checker=FormatChecker())
    try:
        return list(validator.iter_errors(orjson.loads(arguments)))
    except Exception:  # Broken arguments, or a schema broken in any of many ways, were never met.
        return []


def _lift(error: "ValidationError") -> None:
    if error.validator in _LIMITS and isinstance(error.schema, dict):
        error.schema.pop(error.validator, None)
    for cause in error.context or ():
        _lift(cause)
