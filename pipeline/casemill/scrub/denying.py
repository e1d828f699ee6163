"""Takes newly denied values out of records that are scrubbed already."""

import re
import string
from functools import lru_cache
from typing import cast

import orjson

from casemill.scrub.decoding import IN_PROSE, as_is, unescaped
from casemill.scrub.lists import listed
from casemill.scrub.numbering import Numbering
from casemill.scrub.reading import Reader
from casemill.scrub.records import Record
from casemill.scrub.rewriting import Rewrite, settle
from casemill.scrub.schemas import still_valid
from casemill_schemas.params.scrub import ScrubParams
from casemill_schemas.records import Annotation, Bundle, Incident

# What can be part of an escape stays in a chunk.
_MARKS = bytes(code for code in string.punctuation.encode() if code not in b"\\%&#;")
_TO_CHUNKS = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_REMEMBERED_CHUNKS = 300_000


def without_denied(bundle: Bundle, params: ScrubParams) -> Bundle:
    sieve = _sieve(tuple(params.deny), tuple(params.allow))
    if not sieve.catches(orjson.dumps(tuple(bundle))):
        return bundle
    records = cast(list[Record], [bundle.incident, *bundle.annotations] if bundle.incident else bundle.annotations)
    rewrite = Rewrite([records], Numbering())
    settle([rewrite], sieve.reader)
    if not any(draft.replacements for draft in rewrite.drafts):
        return bundle
    results = [draft.result() for draft in rewrite.drafts]
    incident = cast(Incident, still_valid(results.pop(0), records[0])) if bundle.incident else None
    return Bundle(incident, cast(list[Annotation], results))


class _Sieve:
    """Tells at little cost that a record cannot hold a denied value, by remembering the chunks that begin none."""

    def __init__(self, params: ScrubParams) -> None:
        self.reader = Reader(params, scan=None)
        self._deny = listed(tuple(params.deny))
        self._harmless: set[bytes] = set()

    def catches(self, record: bytes) -> bool:
        if len(self._harmless) > _REMEMBERED_CHUNKS:
            self._harmless.clear()
        chunks = set(record.translate(_TO_CHUNKS).split()) - self._harmless
        text = re.sub(r"\\+", r"\\", b" ".join(chunks).decode())
        if self._deny.may_be_in(f"{text} {unescaped(as_is(text), IN_PROSE).text}"):
            return True
        self._harmless |= chunks
        return False


@lru_cache(maxsize=1)
def _sieve(deny: tuple[str, ...], allow: tuple[str, ...]) -> _Sieve:
    return _Sieve(ScrubParams(deny=list(deny), allow=list(allow)))
