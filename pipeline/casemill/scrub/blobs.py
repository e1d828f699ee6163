"""Media and ciphertext, which no detector can see into."""

import re

from casemill.scrub.detect.spans import Span
from casemill.scrub.values import BLOB

_LINE = 76
_BASE64 = r"[A-Za-z0-9+/_-]"
_BLOB = re.compile(
    rf"data:[\w/+.;=-]{{0,100}};base64,{_BASE64}++=*+|(?<![\w+/.-])(?:{_BASE64}{{256,}}+=*+(?!\.\w)"
    rf"|(?:[A-Za-z0-9+/]{{{_LINE}}}\r?\n){{4,}}+[A-Za-z0-9+/]*+=*+)"
)


def blobs_in(text: str) -> list[Span]:
    if ";base64," not in text and (len(text) < _LINE or max(map(len, text.split()), default=0) < _LINE):
        return []
    return [
        Span(*blob.span(), BLOB)
        for blob in _BLOB.finditer(text)
        if blob[0].startswith("data:") or all(re.search(kind, blob[0]) for kind in ("[a-z]", "[A-Z]", "[0-9/+]"))
    ]
