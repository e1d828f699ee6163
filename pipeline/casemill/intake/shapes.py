"""Decoding by an expected type, which reaches nested values in one pass and builds only what is asked for."""

from collections.abc import Callable
from typing import Any, TypedDict, TypeVar, cast

import msgspec
from msgspec import Raw

from casemill.intake.parsing import Fields, encode, object_in, parse

Decoded = TypeVar("Decoded")


def shape(read: str = "", held: str = "", nested: Fields | None = None) -> Any:
    """The type of an object of which some keys are parsed, some held, some have a type, and the rest are dropped."""
    types = dict.fromkeys(read.split(), Any) | dict.fromkeys(held.split(), Raw) | (nested or {})
    return TypedDict("Shape", types, total=False)  # type: ignore[operator]


def skimmer(expected: Any) -> Callable[[Any], Fields]:
    """A quicker `object_in` for objects of the shape expected, or JSON text of them. Others are skimmed as usual."""
    decode = msgspec.json.Decoder(expected).decode
    decode_or_unquote = msgspec.json.Decoder(expected | str).decode

    def skim_known(value: Any) -> Fields:
        if type(value) is dict:
            return value
        try:
            return decode(found) if type(found := decode_or_unquote(value)) is str else found
        except (TypeError, ValueError, RecursionError):
            return object_in(value)

    return skim_known


def decoder(expected: type[Decoded]) -> Callable[[Any], Decoded]:
    """Raises ValueError for a value of another type. A tuple was decoded by a `skimmer`, and passes through."""
    decode = msgspec.json.Decoder(expected).decode

    def decode_leniently(data: Any) -> Decoded:
        try:
            return decode(data)
        except (TypeError, ValueError):
            if type(data) is tuple:
                return cast(Decoded, data)
            return decode(encode(parse(data) if type(data) in (bytes, Raw) else data))

    return decode_leniently
