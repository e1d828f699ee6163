"""A text as its leaves: stretches of prose, and the keys and values of any JSON in it, at any depth of quoting.

This is a tolerant scan and not a parser, since traces hold JSON that is cut short, set in prose or printed by Python.
"""

import re
from collections.abc import Sequence
from typing import Literal

from casemill.scrub.decoding import ESCAPE_MARKS, IN_PROSE, IN_STRING, Decoded, as_is, unescaped

Role = Literal["prose", "key", "string", "number"]
# Plain tuples, because making these is most of the work.
Place = tuple[str, str, Sequence[str]]
"""A value's key, the key above that, and the keys beside it. The items of an array share its place."""
Leaf = tuple[str, Role, Place, Sequence[int], int]
"""Its decoded text, role and place, then offsets into the original and the index of its own first one."""

_NOWHERE: Place = ("", "", ())
_OPENING = re.compile(r"""[\[{][\s\[{]{0,40}+["']|"(?=[\[{]{1,9}+\\")""")
_PLAIN = rf'[^"\[{{{ESCAPE_MARKS}]*+'
_QUOTED = r"""(?:"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')"""
_TOKEN = re.compile(
    rf"""[\s,]*+(?:(?:"(?P<plain_key>{_PLAIN})"|(?P<key>{_QUOTED}))\s*+:\s*+)?+"""
    rf"""(?:"(?P<plain>{_PLAIN})"|(?P<string>{_QUOTED})|(?P<open>[\[{{])|(?P<close>[\]}}])"""
    r"""|(?P<number>-?[0-9][0-9.eE+-]*+)(?=\s*+(?:[,\]}]|\Z))|true|false|null|True|False|None|"(?P<cut>.++))""",
    re.DOTALL,
)
_SHORTEST_PERSONAL_NUMBER = 3
_DEEPEST_QUOTING = 20


def leaves(text: str, key: str = "") -> list[Leaf]:
    found: list[Leaf] = []
    _split(as_is(text), "prose", (key, "", ()), found, 0)
    return found


def decoded(text: str) -> str:
    return "\0".join(leaf[0] for leaf in leaves(text))


def _split(source: Decoded, role: Role, place: Place, found: list[Leaf], depth: int) -> None:
    done = 0
    while depth < _DEEPEST_QUOTING and (opening := _OPENING.search(source.text, done)):
        if opening.start() > done:
            found.append(_leaf(source.part(done, opening.start()), "prose", _NOWHERE))
        done = _scan_json(source, opening.start(), place, found, depth)
    if done:
        source, role, place = source.part(done, len(source.text)), "prose", _NOWHERE
    if source.text:
        found.append(_leaf(source, role, place))


def _scan_json(source: Decoded, position: int, place: Place, found: list[Leaf], depth: int) -> int:
    """Adds the leaves of the value that opens at `position`, and returns where it ends or stops being JSON."""
    text, offsets = source
    enclosing: list[tuple[Place, list[str]]] = []
    keys: list[str] = []
    while token := _TOKEN.match(text, position):
        position = token.end()
        plain_key, key, plain, string, opening, closing, number, cut = token.groups()
        if plain_key is not None or key is not None:
            name, its_offsets = _inside(source, *token.span("key")) if key else (plain_key, offsets)
            keys.append(name)
            place = (name, enclosing[-1][0][0] if enclosing else "", keys)
            found.append((name, "key", place, its_offsets, 0 if key else token.start("plain_key")))
        if plain:
            found.append((plain, "string", place, offsets, position - 1 - len(plain)))
        elif number and len(number) >= _SHORTEST_PERSONAL_NUMBER:
            found.append((number, "number", place, offsets, position - len(number)))
        elif opening:
            enclosing.append((place, keys))
            keys = []
        elif closing and enclosing:
            place, keys = enclosing.pop()
        elif string or cut:
            start, end = token.span("string") if string else (token.start("cut") - 1, position + 1)
            _split(_inside(source, start, end), "string", place, found, depth + 1)
        if not enclosing:
            break
    return position


def _inside(source: Decoded, start: int, end: int) -> Decoded:
    return unescaped(source.part(start + 1, end - 1), IN_STRING)


def _leaf(source: Decoded, role: Role, place: Place) -> Leaf:
    text, offsets = unescaped(source, IN_PROSE)
    return text, role, place, offsets, 0
