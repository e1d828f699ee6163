"""The scrubbed records of all batches, each counted once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson
import polars as pl
from pydantic import ValidationError

from casemill.dataset.assemble.reviews import to_review
from casemill.dataset.authored import FiledDecision
from casemill.store.batches import Row, read_batch
from casemill.store.documents import explain
from casemill.store.tables import read_table
from casemill_schemas.records import Annotation, Reject
from casemill_schemas.review import Review

_LIGHT_COLUMNS = ["kind", "incident_id", "digest", "record", "scrubbing"]


class Records:
    """Holds all but the conversations, which `incidents` streams."""

    def __init__(self, batches: Sequence[Path], erased: Collection[str] = ()) -> None:
        self._batches, self._erased = batches, erased
        self._chosen: dict[str, str] = {}
        self._by_alias: dict[str, str] = {}
        self.annotations: defaultdict[str, list[Annotation]] = defaultdict(list)
        self.rejects: list[Reject] = []
        self.copies: list[tuple[str, str]] = []
        """Incident id and digest of each copy that differs from the one in use."""
        self.refused: set[str] = set()
        """Incidents of which any copy refuses consent."""
        self._replaced: Counter[tuple[str, str]] = Counter()

        rows = pl.concat(read_table(path, _LIGHT_COLUMNS) for path in batches)
        # Two branches may have archived the same record. The order must not depend on batch names.
        rows = rows.sort("incident_id", "digest", "record").unique(
            ["kind", "digest"], keep="first", maintain_order=True
        )
        rows = rows.filter(~pl.col("incident_id").is_in(list(erased)).fill_null(False))
        for kind, add in (("incident", self._add_incident), ("annotation", self._add_annotation)):
            for _, incident_id, digest, record, scrubbing in rows.filter(kind=kind).iter_rows():
                notes = orjson.loads(scrubbing)
                if add(incident_id, digest, orjson.loads(record), notes):
                    for name, field, count in notes.get("replacements", ()):
                        self._replaced[name, field] += count
        self.rejects += map(orjson.loads, rows.filter(kind="reject")["record"])

    def __len__(self) -> int:
        return len(self._chosen)

    @property
    def replacements(self) -> pl.DataFrame:
        """How many values of each type the scrubber replaced in each kind of field."""
        counts = [(*key, count) for key, count in sorted(self._replaced.items())]
        return pl.DataFrame(counts, {"type": pl.String, "field": pl.String, "count": pl.Int64}, orient="row")

    def resolve(self, name: str) -> str:
        """The incident that this id, trace id or ticket id names."""
        return name if name in self._chosen else self._by_alias.get(name, name)

    def waiting(self) -> Iterator[Annotation]:
        """The annotations whose incident has not arrived."""
        return (each for name, answers in self.annotations.items() if name not in self._chosen for each in answers)

    def stranded(self, decisions: Iterable[FiledDecision]) -> list[Reject]:
        """Decisions that can have no effect here."""
        reason = "its incident is in neither the inbox nor the archive; whoever has it must run `casemill archive`"
        return [
            Reject(file=file, line=None, stage="validate", reason=reason)
            for decision, file in decisions
            if self.resolve(decision.incident_id) not in self._chosen and decision.incident_id not in self._erased
        ]

    def incidents(self) -> Iterator[Row]:
        left = dict(self._chosen)
        for path in self._batches:
            for row in read_batch(path):
                if row.kind == "incident" and left.get(row.incident_id or "") == row.digest:
                    del left[row.incident_id or ""]
                    yield row

    def _add_incident(self, incident_id: str, digest: str, record: Any, notes: Any) -> bool:
        if record.get("consent") is False:
            self.refused.add(incident_id)
        if notes.get("differs") or incident_id in self._chosen:
            self.copies.append((incident_id, digest))
            return False
        self._chosen[incident_id] = digest
        for alias in record.get("aliases", ()):
            self._by_alias.setdefault(alias, incident_id)
        return True

    def _add_annotation(self, incident_id: str, _: str, annotation: Any, __: Any) -> bool:
        try:
            to_review(annotation)
        except ValidationError as error:
            reason = explain(error.errors()[0], Review)
            self.rejects.append(
                Reject(file=annotation["file"], line=annotation["line"], stage="validate", reason=reason)
            )
            if annotation.get("consent") is False:
                self.refused.add(self.resolve(incident_id))
            return False
        annotation["incident_id"] = self.resolve(incident_id)
        self.annotations[annotation["incident_id"]].append(annotation)
        return True
