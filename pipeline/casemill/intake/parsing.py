"""JSON as exports hold it. Records are skimmed: a value stays `Raw` bytes until a reader asks for it."""

import ast
import json
import re
import warnings
from typing import Any

import msgspec
import orjson
from msgspec import Raw

from casemill.intake.unusable import Unusable, too_deep

Fields = dict[str, Any]

_decode = msgspec.json.Decoder().decode
_skim_object = msgspec.json.Decoder(dict[str, Raw]).decode
_SKIMS = {ord("["): msgspec.json.Decoder(list[Raw]).decode, ord('"'): _decode, ord("n"): _decode}
encode = msgspec.json.Encoder().encode

_OPENS_JSON = re.compile(r'\s*[\[{"]').match
_STRING_LAYERS = 3
_MAX_LITERAL_CHARS = 1_000_000


def parse(data: bytes | Raw | str) -> Any:
    try:
        return _decode(data)
    except (ValueError, RecursionError):
        return _parse_leniently(data.encode() if isinstance(data, str) else bytes(data))


def _parse_leniently(data: bytes) -> Any:
    """Python writes NaN, and JavaScript cuts an emoji in half. Neither is valid JSON, and both are common."""
    try:
        value = json.loads(data.decode(), parse_constant=lambda _: None, strict=False)
        return json.loads(
            json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
    except RecursionError:
        raise too_deep() from None
    except UnicodeDecodeError:
        raise Unusable("the JSON is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        raise Unusable(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except ValueError:
        raise Unusable("not valid JSON: a number is too long") from None


def skim(value: Any) -> Any:
    """The top level of an object or array. What is parsed already passes through."""
    if type(value) is not Raw and type(value) is not bytes:
        return value
    try:
        return _SKIMS.get(memoryview(value)[0], _skim_object)(value)
    except (ValueError, RecursionError):
        return parse(value)


def parsed(value: Any) -> Any:
    return parse(value) if type(value) is Raw else value


def whole(record: Fields) -> Fields:
    return {key: parsed(value) for key, value in record.items()}


def pick(record: Fields, *keys: str) -> Any:
    """The first of these keys that has a value, parsed."""
    for key in keys:
        if key in record:
            value = record[key]
            if type(value) is Raw:
                value = parse(value)
            if value is not None and value != "":
                return value
    return None


def hold(record: Fields, *keys: str) -> Any:
    """Like `pick`, for a value that may be large and may never be needed: it stays unparsed. None when it is empty."""
    for key in keys:
        if key in record:
            value = record[key]
            if type(value) is Raw and len(value) > 4:  # longer than null
                return value
            if (value := pick(record, key)) not in (None, {}, []):
                return value
    return None


def unpack(value: Any) -> Any:
    """The object, array or text that hides in JSON strings. Other text stays as it is: `123` is a message."""
    if type(value) is Raw:
        value = parse(value)
    layers = _STRING_LAYERS
    while type(value) is str and layers and _OPENS_JSON(value):
        layers -= 1
        try:
            value = parse(value)
        except Unusable:
            break
    return value


def object_in(value: Any) -> Fields:
    """The top level of the object that `value` is or spells; empty if there is none."""
    if value is None:
        return {}
    value = skim(value)
    if type(value) is str:
        value = unpack(value)
    return value if type(value) is dict else {}


def array_in(value: Any) -> list[Any]:
    value = skim(value)
    if type(value) is str:
        value = unpack(value)
    return value if type(value) is list else []


def objects_in(value: Any) -> list[Fields]:
    """The objects of an array. An API page may list ids in their place."""
    return [item for item in map(skim, array_in(value)) if type(item) is dict] if value else []


def unpack_literal(value: Any) -> Any:
    """Like `unpack`, and also reads what Python's `repr` printed."""
    value = unpack(value)
    if type(value) is not str or not value.startswith(("{", "[", "'")) or len(value) > _MAX_LITERAL_CHARS:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(encode(ast.literal_eval(value)))
    except (SyntaxError, TypeError, ValueError, MemoryError, RecursionError):
        return value


def to_text(value: Any) -> str:
    return value if type(value) is str else encode(value).decode()


def identifier(value: Any) -> str | None:
    """An id as text. A table may have typed it as a number."""
    if type(value) is str:
        return value.strip() or None
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if type(value) is int:
        return str(value)
    if value is None:
        return None
    raise Unusable("an id is neither text nor a whole number")


def required_id(value: Any) -> str:
    if text := identifier(value):
        return text
    raise Unusable("the record lacks its own id or that of its trace; export it with all its fields")


def storable(value: Any) -> Any:
    """The value as later stages can write it: within the nesting limit, and with huge integers as floats."""
    try:
        # The wrapping leaves room for the record that will hold it, below orjson's limit of 255 levels.
        orjson.dumps([[[[value]]]])
    except TypeError:
        try:
            value = orjson.loads(encode(value))
            orjson.dumps([[[[value]]]])
        except (TypeError, ValueError):
            raise too_deep() from None
    return value
