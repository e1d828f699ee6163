"""Cases that wait for a person, and slices that wait for cases."""

import re
import sqlite3
from typing import NamedTuple

LIFTABLE = ("personal_data", "conflict")
"""The holds that `allow` lifts."""


class Held(NamedTuple):
    case_id: str
    code: str
    reason: str
    eval: str | None

    @property
    def group(self) -> str | None:
        """A held case has no place in the dataset, so only the reason of a conflict tells its group."""
        found = re.search(r"\bgroup:(.+)\)\.$", self.reason)
        return found[1] if found else None


class HoldKind(NamedTuple):
    code: str
    eval: str | None
    size: int


class Gap(NamedTuple):
    slice: str
    cases: int
    target: int | None
    shortfall: int
    pending: int


_HELD = "SELECT case_id, code, reason, eval FROM held WHERE settled = 0"


def hold_kinds(index: sqlite3.Connection) -> list[HoldKind]:
    rows = index.execute("SELECT * FROM hold_tallies ORDER BY code <> 'disagreement', eval, size DESC, code")
    return [HoldKind(*row) for row in rows]


def held_of_kind(index: sqlite3.Connection, kind: HoldKind, after: str, limit: int) -> list[Held]:
    rows = index.execute(
        f"{_HELD} AND code = ? AND eval IS ? AND case_id > ? ORDER BY case_id LIMIT ?",
        (kind.code, kind.eval, after, limit),
    )
    return [Held(*row) for row in rows]


def hold_of(index: sqlite3.Connection, case_id: str) -> Held | None:
    row = index.execute(f"{_HELD} AND case_id = ?", (case_id,)).fetchone()
    return row and Held(*row)


def holds_under(index: sqlite3.Connection, target: str) -> list[Held]:
    """The holds of a case id, `eval:NAME` or `group:ID`."""
    held = (Held(*row) for row in index.execute(_HELD))
    return [each for each in held if target in (each.case_id, f"eval:{each.eval}", f"group:{each.group}")]


def gap_count(index: sqlite3.Connection) -> int:
    return index.execute("SELECT count(*) FROM gaps").fetchone()[0]


def gaps(index: sqlite3.Connection, limit: int) -> list[Gap]:
    """The largest shortfalls first."""
    rows = index.execute(
        "SELECT gaps.*, coalesce(size, 0) AS pending FROM gaps "
        "LEFT JOIN tallies ON status = 'pending' AND tallies.slice = gaps.slice "
        "ORDER BY shortfall DESC, pending DESC, gaps.slice LIMIT ?",
        (limit,),
    )
    return [Gap(*row) for row in rows]
