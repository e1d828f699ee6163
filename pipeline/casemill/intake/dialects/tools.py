"""Tool definitions."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from casemill.intake.parsing import encode, object_in, parse, pick, storable, to_text, unpack, unpack_literal
from casemill_schemas.records import ToolDefinition

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")
_GROUP_KEYS = ("function_declarations", "functionDeclarations", "function_tools", "output_tools", "tools")
_NO_SCHEMA = {"type": "object", "properties": {}}
_WRAPPER_KEYS = ("function", "custom", "toolSpec", "tool", "json_schema")


def read_tools(value: Any) -> list[ToolDefinition]:
    """Of definitions with one name, the last counts, unless its schema was left out."""
    return _normalised(encode(value)) if value else []


@lru_cache(64)
def _normalised(definitions: bytes) -> list[ToolDefinition]:
    """An agent's tools are the same in all its incidents. They share one list, which nothing may change."""
    tools: dict[str, ToolDefinition] = {}
    for tool in _tools_in(unpack_literal(parse(definitions))):
        if tool["name"] not in tools or tool["parameters"] != _NO_SCHEMA:
            tools[tool["name"]] = tool
    return storable(list(tools.values()))


def _tools_in(value: Any) -> Iterator[ToolDefinition]:
    """The functions in a list of definitions, however they are grouped. A provider's hosted tools have no schema."""
    if type(value) is not list and type(value) is not dict:
        value = unpack(value)
    if type(value) is list:
        for item in value:
            yield from _tools_in(item)
    elif type(value) is not dict:
        return
    elif "name" in value and "function" not in value:
        schema = pick(value, *_SCHEMA_KEYS)
        if schema is not None or value.get("type") in (None, "function", "custom"):
            yield _definition(value["name"], value.get("description"), schema)
    elif keys := [key for key in (*_WRAPPER_KEYS, *_GROUP_KEYS) if key in value]:
        yield from _tools_in([value[key] for key in keys])
    else:
        # Langfuse's own column maps each name to its definition.
        described = {name: object_in(each) for name, each in value.items()}
        yield from _tools_in([{"name": name, **each} for name, each in described.items() if "parameters" in each])


def _definition(name: Any, description: Any, schema: Any) -> ToolDefinition:
    schema = object_in(schema)
    schema = object_in(schema["json"]) if schema.keys() == {"json"} else schema
    if schema.get("type") == "OBJECT":
        schema = _with_json_types(schema)
    return {
        "name": to_text(name),
        "description": to_text(description or ""),
        "parameters": schema or _NO_SCHEMA,
    }


def _with_json_types(schema: Any) -> Any:
    """Gemini writes types in capitals, which JSON Schema does not allow."""
    if type(schema) is list:
        return [_with_json_types(item) for item in schema]
    if type(schema) is not dict:
        return schema
    return {
        key: each.lower() if key == "type" and type(each) is str else _with_json_types(each)
        for key, each in schema.items()
        if each is not None
    }
