"""The allow and deny lists of `params.yaml`, whose entries may be hashes.

An entry names a run of words, whatever their case and whatever stands between them. A Chinese character is a word.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

from casemill.scrub.spelling import HAN, LETTER, fold
from casemill.store.errors import CasemillError
from casemill_schemas.params.scrub import HASH_PREFIX, HASHED_ENTRY, ScrubParams
from casemill_schemas.records import Bundle

_WORD = re.compile(rf"{LETTER}+|\d+|[{HAN}]")


def hash_value(text: str) -> str:
    """The entry for a value. It holds the number of words and a hint at the first, which make searching quick."""
    if not (words := _WORD.findall(fold(text))):
        raise CasemillError("A value for the allow or deny list needs at least one letter or digit.")
    return f"{HASH_PREFIX}{len(words)}-{_hint(words[0])}-{_digest(words)}"


def is_allowed(text: str, params: ScrubParams) -> bool:
    words = _WORD.findall(fold(text))
    return bool(words) and _digest(words) in listed(tuple(params.allow)).digests


def apply_deny(bundle: Bundle, params: ScrubParams) -> Bundle:
    """Scrubbed records without the values that have been denied since. With none in them, the very same bundle.

    Surrogates that are there already keep their numbers. Nothing else is looked for, so no model is loaded.
    """
    from casemill.scrub.denying import without_denied

    return without_denied(bundle, params) if params.deny else bundle


class Listed:
    def __init__(self, entries: Sequence[str]) -> None:
        self.digests: set[str] = set()
        self._lengths: dict[str, set[int]] = {}
        for entry in entries:
            hashed = entry if HASHED_ENTRY.fullmatch(entry) else hash_value(entry)
            length, hint, digest = hashed.removeprefix(HASH_PREFIX).split("-")
            self._lengths.setdefault(hint, set()).add(int(length))
            self.digests.add(digest)

    def may_be_in(self, text: str) -> bool:
        return any(_hint(word) in self._lengths for word in _WORD.findall(fold(text)))

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        if not self.digests:
            return
        folded = fold(text)
        words = _WORD.findall(folded)
        if not (firsts := {word: lengths for word in set(words) if (lengths := self._lengths.get(_hint(word)))}):
            return
        places = [word.span() for word in _WORD.finditer(folded)]
        for index, word in enumerate(words):
            for length in firsts.get(word, ()):
                if index + length <= len(words) and _digest(words[index : index + length]) in self.digests:
                    yield places[index][0], places[index + length - 1][1]


@lru_cache(maxsize=4)
def listed(entries: tuple[str, ...]) -> Listed:
    return Listed(entries)


@lru_cache(maxsize=100_000)
def _hint(word: str) -> str:
    return f"{zlib.crc32(word.encode()) & 0xFFFF:04x}"


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:24]
