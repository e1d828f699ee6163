"""A text as its leaves: stretches of prose, and the keys and values of any JSON in it, at any depth of quoting.

This is a tolerant scan and not a parser, since traces hold JSON that is cut short, set in prose or printed by Python.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from casemill.scrub.decoding import IN_PROSE, IN_STRING, Decoded, as_is, unescaped

_OPENING = re.compile(r"""[\[{][\s\[{]{0,40}+["']|"(?=[\[{]{1,9}+\\")""")
_TOKEN = re.compile(
    r"""[\s,]*+(?:(?:"(?P<double>(?:[^"\\]++|\\.)*+)"|'(?P<single>(?:[^'\\]++|\\.)*+)')(?P<colon>\s*+:)?"""
    r"|(?P<open>[\[{])|(?P<close>[\]}])|(?P<number>-?[0-9][0-9.eE+-]*+)(?=\s*+(?:[,\]}]|\Z))"
    r"""|true|false|null|True|False|None|"(?P<cut>.++))""",
    re.DOTALL,
)
_SHORTEST_PERSONAL_NUMBER = 3
_DEEPEST_QUOTING = 20


class Place(NamedTuple):
    """Where a value stands in JSON. The items of an array share its place."""

    key: str = ""
    parent: str = ""
    siblings: Sequence[str] = ()


class Leaf(NamedTuple):
    text: str
    offsets: Sequence[int]
    role: Literal["prose", "key", "string", "number"]
    place: Place


def leaves(text: str, key: str = "") -> list[Leaf]:
    found: list[Leaf] = []
    _split(as_is(text), "prose", Place(key), found, 0)
    return found


def _split(source: Decoded, role: Literal["prose", "string"], place: Place, found: list[Leaf], depth: int) -> None:
    done = 0
    while depth < _DEEPEST_QUOTING and (opening := _OPENING.search(source.text, done)):
        if opening.start() > done:
            found.append(Leaf(*unescaped(source.part(done, opening.start()), IN_PROSE), "prose", Place()))
        done = _scan_json(source, opening.start(), place, found, depth)
    if done:
        source, role, place = source.part(done, len(source.text)), "prose", Place()
    if source.text:
        found.append(Leaf(*unescaped(source, IN_PROSE), role, place))


def _scan_json(source: Decoded, position: int, place: Place, found: list[Leaf], depth: int) -> int:
    """Adds the leaves of the array or object that opens at `position`, and returns where it ends or stops being JSON."""
    enclosing: list[tuple[Place, list[str]]] = []
    keys: list[str] = []
    while token := _TOKEN.match(source.text, position):
        position = token.end()
        match kind := token.lastgroup:
            case "open":
                enclosing.append((place, keys))
                keys = []
            case "close":
                place, keys = enclosing.pop()
            case "colon" if enclosing:
                name = _string(source, token)
                keys.append(name.text)
                place = Place(name.text, enclosing[-1][0].key, keys)
                found.append(Leaf(*name, "key", place))
            case "double" | "single" | "cut" | "colon":
                _split(_string(source, token), "string", place, found, depth + 1)
            case "number" if len(token[kind]) >= _SHORTEST_PERSONAL_NUMBER:
                found.append(Leaf(*source.part(*token.span(kind)), "number", place))
        if not enclosing:
            break
    return position


def _string(source: Decoded, token: re.Match[str]) -> Decoded:
    start, end = max(token.span("double"), token.span("single"), token.span("cut"))
    return unescaped(source.part(start, end), IN_STRING)
