"""Text without its escapes, and the way back to the original's offsets."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

_UNICODE = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
IN_STRING = re.compile(rf"""{_UNICODE}|\\[nrtbf"'/\\]""")
# In C:\Users\nancy the backslashes escape nothing.
IN_PROSE = re.compile(
    rf"(?P<path>\b[A-Za-z]:\\[^\s\"']*)|{_UNICODE}|\\[nrt_\"]"
    r"|%[2-7][0-9A-F]|%[CD][0-9A-F]%[89AB][0-9A-F]|%E[0-9A-F](?:%[89AB][0-9A-F]){2}"
    r"|&(?:#[0-9]{2,5}|#x[0-9a-fA-F]{2,4}|amp|lt|gt|quot|apos|nbsp|commat|[A-Za-z](?:acute|grave|uml|circ|tilde));"
    "|[\u00ad\u200b-\u200d\u2060\ufeff]"
)
ESCAPE_MARKS = "\\\\%&\u00ad\u200b-\u200d\u2060\ufeff"
MAY_HOLD_ESCAPE = re.compile(f"[{ESCAPE_MARKS}]")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}


class Decoded(NamedTuple):
    text: str
    offsets: Sequence[int]
    """Where each character, and then the end, stands in the original."""

    def part(self, start: int, end: int) -> "Decoded":
        return Decoded(self.text[start:end], self.offsets[start : end + 1])


def as_is(text: str) -> Decoded:
    return Decoded(text, range(len(text) + 1))


def unescaped(source: Decoded, escapes: re.Pattern[str]) -> Decoded:
    text, origin = source
    if not MAY_HOLD_ESCAPE.search(text):
        return source
    parts: list[str] = []
    offsets: list[int] = []
    done = 0
    for escape in escapes.finditer(text):
        if escape.lastgroup != "path":
            meant = _meaning(escape[0])
            parts += (text[done : escape.start()], meant)
            offsets += origin[done : escape.start()]
            offsets += [origin[escape.start()]] * len(meant)
            done = escape.end()
    return Decoded("".join(parts) + text[done:], offsets + list(origin[done:])) if done else source


def _meaning(escape: str) -> str:
    if escape.startswith("\\u"):
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    if escape.startswith("\\"):
        return _CONTROLS.get(escape[1], escape[1])
    if escape.startswith("%"):
        return unquote(escape)
    return html.unescape(escape) if escape.startswith("&") else ""
