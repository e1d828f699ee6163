"""Whether a raw record is one that is archived, and which surrogates its values got then.

An archived text is the raw text with some stretches replaced, so laying one along the other answers both questions.
That needs no stored key or hash of raw text, and holds after a change of settings or of the detector.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from casemill.scrub.decoding import MAY_HOLD_ESCAPE
from casemill.scrub.records import NAMING_KEYS, Record, texts_of
from casemill.scrub.spelling import squeeze
from casemill.scrub.structure import decoded
from casemill.scrub.surrogates import surrogates_in

Link = tuple[str, re.Match[str]]
"""A raw value and its surrogate."""

_PROVENANCE = (*NAMING_KEYS, "line", "unlinked")


class Archived(NamedTuple):
    kind: str
    digest: str
    record: Record
    notes: dict[str, Any]

    def texts(self) -> list[str]:
        return self.notes.get("as_scrubbed") or _texts(self.record)

    def surrogates(self) -> list[re.Match[str]]:
        return [match for text in self.texts() if surrogates_in(text) for match in surrogates_in(decoded(text))]


def length_of(record: Record) -> int:
    """Stored, so that words added right beside a value are not taken for a part of it."""
    return sum(map(len, _texts(_conversation(record) if "messages" in record else record)))


def incident_links(raw: Record, archived: Archived) -> list[Link] | None:
    """None if the conversations differ. Tools, feedback and metadata may, since exports vary in them."""
    if _outline(raw) != _outline(archived.record) or length_of(raw) != archived.notes.get("length"):
        return None
    links = _links(_texts(_conversation(raw)), _texts(_conversation(archived.record)))
    if links is not None:
        for key in sorted(raw.keys() & archived.record.keys() & {"tools", "feedback", "metadata"}):
            links += _links(_texts({key: raw[key]}), _texts({key: archived.record[key]})) or []
    return links


def annotation_links(raw: Record, archived: Archived, known: Iterable[Link]) -> list[Link] | None:
    """None if it is another annotation, also when it only names someone else than `known` says."""
    if _outline(raw) != _outline(archived.record) or length_of(raw) != archived.notes.get("length"):
        return None
    links = _links(_texts(raw), archived.texts())
    pairs = {(squeeze(value), surrogate[0]) for value, surrogate in known}
    taken = {surrogate for _, surrogate in pairs}
    if links and any(match[0] in taken and (squeeze(value), match[0]) not in pairs for value, match in links):
        return None
    return links


def text_links(raw: str, scrubbed: str) -> list[Link] | None:
    if raw == scrubbed:
        return []
    links = _aligned(raw, scrubbed)
    # The digits of an escape would pass for part of the surrogate after it.
    if links and MAY_HOLD_ESCAPE.search(raw):
        return _aligned(decoded(raw), decoded(scrubbed)) or links
    return links


def _aligned(raw: str, scrubbed: str) -> list[Link] | None:
    surrogates = surrogates_in(scrubbed)
    if not surrogates or not raw.startswith(scrubbed[: surrogates[0].start()]):
        return None
    links = []
    start = surrogates[0].start()
    for surrogate, following in zip(surrogates, [*surrogates[1:], None], strict=True):
        kept = scrubbed[surrogate.end() : following.start() if following else None]
        if following is None:
            end = len(raw) - len(kept) if raw.endswith(kept) else -1
        else:
            end = raw.find(kept, start + (len(surrogate[0]) if raw.startswith(surrogate[0], start) else 1))
        if end <= start:
            return None
        if raw[start:end] != surrogate[0]:
            links.append((raw[start:end], surrogate))
        start = end + len(kept)
    return links


def _links(raw: Sequence[str], scrubbed: Sequence[str]) -> list[Link] | None:
    if len(raw) != len(scrubbed):
        return None
    links = []
    for pair in zip(raw, scrubbed, strict=True):
        if (found := text_links(*pair)) is None:
            return None
        links += found
    return links


def _texts(record: Record) -> list[str]:
    return [text.text for _, text in texts_of(record)]


def _conversation(incident: Record) -> Record:
    return {"messages": incident["messages"], "error": incident.get("error")}


def _outline(record: Record) -> object:
    """What scrubbing leaves as it is."""
    if "messages" in record:
        return [(message["role"], len(message.get("tool_calls", ()))) for message in record["messages"]]
    return {
        key: value if key in ("reviewer", "decision", "time") or isinstance(value, int) else type(value)
        for key, value in record.items()
        if key not in _PROVENANCE or key == "group"
    }
