"""An incident and its annotations, raw, into the rows that the archive does not have yet."""

from collections.abc import Iterator, Sequence
from typing import Any

from casemill.scrub.copies import Archived, Link, annotation_links, incident_links, length_of
from casemill.scrub.forging import Number, numbers_in
from casemill.scrub.ids import Namer, names_in
from casemill.scrub.numbering import Numbering
from casemill.scrub.reading import Reader
from casemill.scrub.records import Record, texts_of, with_kept_metadata, without_text
from casemill.scrub.rewriting import WITNESS, Draft, Rewrite
from casemill.scrub.schemas import still_valid
from casemill.scrub.surrogates import surrogates_in
from casemill.store.batches import Row, to_row
from casemill.store.canonical import to_json
from casemill_schemas.params.scrub import ScrubParams


class BundleWork:
    """Made first, then `rewrite` is settled along with those of other bundles, and then `rows` are taken."""

    def __init__(
        self, incident: Record | None, annotations: list[Record], archive: Sequence[Archived], params: ScrubParams
    ) -> None:
        self._archive = archive
        self._original = next(
            (each for each in archive if each.kind == "incident" and "differs" not in each.notes), None
        )
        self._incident = with_kept_metadata(incident, params) if incident else None
        self.raw = [*([self._incident] if self._incident else []), *sorted(annotations, key=_content)]
        self._refused = any(each.get("consent") is False for each in (*self.raw, *(each.record for each in archive)))

        self._links: list[Link] = []
        self._is_same = self._matches_original()
        self._new = [each for each in self.raw if each is not self._incident and not self._is_archived(each)]
        needs_text = not self._refused and (self._new or (self._incident and not self._original))
        # Metadata that is not kept still tells whom the conversation is about.
        witness = {WITNESS: incident.get("metadata") if incident else None}
        groups = [[self._incident, witness], self.raw[1:]] if self._incident else [self.raw]
        self.rewrite = Rewrite(groups, self._numbering()) if needs_text else Rewrite([], Numbering())

    @property
    def is_done(self) -> bool:
        return not self._new and (self._is_same or not self._incident)

    def rows(self, reader: Reader) -> list[Row]:
        archived_names = {name for each in self._archive for name in names_in(each.record)}
        namer = Namer(reader, self.rewrite.finder, archived_names)
        seen = {each.digest for each in self._archive}
        rows = []
        for record, notes in self._scrubbed():
            row = to_row("incident" if "messages" in record else "annotation", namer.with_safe_names(record), notes)
            if row.digest not in seen:
                rows.append(row)
        return rows

    def _matches_original(self) -> bool:
        if not (self._incident and self._original):
            return False
        if self._original.record.get("consent") is False:
            return True
        links = incident_links(self._incident, self._original)
        self._links += links or []
        return links is not None and self._incident.get("consent") is not False

    def _is_archived(self, annotation: Record) -> bool:
        for archived in self._archive:
            for form in (annotation, without_text(annotation)) if self._refused else (annotation,):
                if (
                    archived.kind == "annotation"
                    and (links := annotation_links(form, archived, self._links)) is not None
                ):
                    self._links += links
                    return True
        return False

    def _numbering(self) -> Numbering:
        numbering = Numbering()
        for archived in self._archive:
            numbering.reserve(archived.surrogates())
        for link in self._links:
            numbering.bind(*link)
        return numbering

    def _scrubbed(self) -> Iterator[tuple[Record, dict[str, Any]]]:
        drafts = {id(draft.raw): draft for draft in self.rewrite.drafts}
        if self._incident and not self._original:
            yield self._finished(self._incident, drafts.get(id(self._incident)))
        elif self._incident and self._original and not self._is_same:
            yield self._differing(self._incident, self._original)
        for annotation in self._new:
            draft = drafts.get(id(annotation))
            record, notes = self._finished(annotation, draft)
            if unlinked := draft and self._unlinked(draft):
                record["unlinked"] = unlinked
            yield record, notes

    def _finished(self, raw: Record, draft: Draft | None) -> tuple[Record, dict[str, Any]]:
        if draft is None:
            return without_text(raw), {"length": 0, "replacements": []}
        record = draft.result()
        counts = [[*where, count] for where, count in sorted(draft.replacements.items())]
        notes = {"length": length_of(raw), "replacements": counts}
        if raw is self._incident:
            return still_valid(record, raw), notes
        if draft.replacements and [text for _, text in texts_of(record)] != draft.texts:
            # Replaced JSON keys sort differently, and knowing the annotation again needs their first order.
            notes["as_scrubbed"] = [text.text for text in draft.texts]
        return record, notes

    def _differing(self, incident: Record, original: Archived) -> tuple[Record, dict[str, Any]]:
        """Its size tells one differing copy from the next."""
        record = without_text(incident) | {"incident_id": original.record["incident_id"], "length": length_of(incident)}
        if incident.get("consent") is not False:
            del record["consent"]
        return record, {"differs": True, "replacements": []}

    def _unlinked(self, annotation: Draft) -> list[str]:
        """Its surrogates whose values may stand in the stored incident under another one."""
        if self._incident and not self._original:
            return []
        if not (self._is_same and self._original):
            return sorted(surrogate for surrogate in annotation.surrogates if _numbers(surrogate))
        stored = {number for match in self._original.surrogates() for number in numbers_in(match)}
        shifted = {number for each in self.rewrite.drafts[0].surrogates for number in _numbers(each)} - stored
        return sorted(surrogate for surrogate in annotation.surrogates if shifted & _numbers(surrogate))


def _numbers(text: str) -> set[Number]:
    return {number for match in surrogates_in(text) for number in numbers_in(match)}


def _content(annotation: Record) -> str:
    return to_json({key: value for key, value in annotation.items() if key not in ("file", "line")})
