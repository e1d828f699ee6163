"""The one door through which candidates of every source enter the validate stage's output."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from casemill.dataset.authored import Ruled
from casemill.dataset.leaks import find_leaks
from casemill.dataset.validate.rows import TableRow
from casemill.dataset.validate.screen import retired_by, screen
from casemill.store.errors import CasemillError
from casemill.store.tables import checked
from casemill_schemas.params.scrub import ScrubParams
from casemill_schemas.records import Reject
from casemill_schemas.tables import CANDIDATES


@dataclass
class Admission:
    """Screens candidates part by part, writes those that pass, and notes the others."""

    append: Callable[[pl.DataFrame], None]
    ruled: Ruled
    params: ScrubParams
    held: list[TableRow] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)
    _origins: list[pl.DataFrame] = field(default_factory=list)

    def admit(self, candidates: pl.DataFrame, leaks: Mapping[str, str]) -> dict[str, tuple[str, str]]:
        """The status and reason of each candidate that was not written."""
        kept, held, retired, allowed = screen(candidates, leaks, self.ruled)
        self.append(checked(kept, CANDIDATES))
        self._origins.append(kept.select("case_id", "file"))
        self.held += held
        self.allowed += allowed
        return {case_id: ("rejected", reason) for case_id, reason in retired.items()} | {
            row["case_id"]: ("held", row["reason"]) for row in held
        }

    def admit_written(self, candidates: pl.DataFrame) -> None:
        """For authored and migrated cases, which have no incident to carry the status `rejected`."""
        stopped = self.admit(candidates, find_leaks(candidates, self.params))
        retired = {name: reason for name, (status, reason) in stopped.items() if status == "rejected"}
        for case_id, file, line in (
            candidates.filter(pl.col("case_id").is_in(list(retired))).select("case_id", "file", "line").iter_rows()
        ):
            self.rejects.append(
                Reject(file=file, line=line, stage="validate", reason=f"{case_id} was {retired[case_id]}")
            )

    def hold_written(self, held: Iterable[TableRow]) -> None:
        """Retiring a held case settles it."""
        for row in held:
            if ruling := self.ruled.retirement(row["case_id"], row["eval"]):
                reason = f"{row['case_id']} was {retired_by(ruling)}"
                self.rejects.append(
                    Reject(file=row["eval"] or "data/cases", line=None, stage="validate", reason=reason)
                )
            else:
                self.held.append(row)

    def count(self) -> int:
        """How many were written. No id may be used twice, held cases included."""
        held = pl.Series("case_id", [row["case_id"] for row in self.held], pl.String).to_frame()
        everything = pl.concat([*self._origins, held.with_columns(file=pl.lit("a held case"))])
        clashes = everything.filter(pl.col("case_id").is_duplicated()).sort("case_id", "file")
        if clashes.height:
            (case_id, first), (_, second) = clashes.head(2).rows()
            raise CasemillError(
                f"The case id {case_id} comes both from {first} and from {second}. Rename the authored one."
            )
        return everything.height - len(self.held)
