"""The allow and deny lists of `params.yaml`, whose entries may be hashes.

An entry names a run of words, whatever their case and whatever stands between them. A Chinese character is a word.
"""

import hashlib
import re
import zlib
from collections.abc import Sequence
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
        return not self._lengths.keys().isdisjoint(map(_hint, _WORD.findall(fold(text))))

    def find(self, text: str) -> list[tuple[int, int]]:
        if not (self.digests and self.may_be_in(text)):
            return []
        places = list(_WORD.finditer(fold(text)))
        words = [place[0] for place in places]
        return [
            (places[index].start(), places[index + length - 1].end())
            for index, word in enumerate(words)
            for length in self._lengths.get(_hint(word), ())
            if index + length <= len(words) and _digest(words[index : index + length]) in self.digests
        ]


@lru_cache(maxsize=4)
def listed(entries: tuple[str, ...]) -> Listed:
    return Listed(entries)


@lru_cache(maxsize=100_000)
def _hint(word: str) -> str:
    return f"{zlib.crc32(word.encode()) & 0xFFFF:04x}"


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:24]
