"""Checks a value against a JSON Schema, without fetching anything."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import orjson


class UnusableSchema(Exception):
    pass


def schema_problems(schema: Mapping[str, Any], value: Any) -> list[str]:
    # The package comes first: threads that begin with different submodules of it find each other's half imported.
    import jsonschema
    from referencing.exceptions import Unresolvable

    try:
        errors = list(_validator(orjson.dumps(schema)).iter_errors(value))
    except (jsonschema.SchemaError, Unresolvable) as error:
        raise UnusableSchema(getattr(error, "message", "it refers to another document")) from None
    return [
        f"{error.json_path.removeprefix('$.')}: {error.message}" if error.path else error.message for error in errors
    ]


@lru_cache(maxsize=1024)
def _validator(schema_json: bytes) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    schema = orjson.loads(schema_json)
    dialect = validator_for(schema, default=Draft202012Validator)
    dialect.check_schema(schema)
    # The default registry would download a remote $ref.
    return dialect(schema, registry=Registry(), format_checker=dialect.FORMAT_CHECKER)
