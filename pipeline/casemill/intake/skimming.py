"""The first reading: what some records of a file hold, as entries for the index."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from casemill.intake.columns import Columns
from casemill.intake.formats.table import Unrecognised, split
from casemill.intake.index import Entries, Rows
from casemill.intake.lines import Lines
from casemill.intake.pieces import Part, Record
from casemill.intake.unusable import Malformed, Unusable


class Skimmed(NamedTuple):
    rows: Rows
    set_aside: list[tuple[int, str]]  # lines, and why
    has_known: bool
    has_unknown: bool
    lines: int  # by which those of the next stretch are to be raised


def skim_stretch(records: Iterable[Record], columns: Columns) -> Iterator[Skimmed]:
    entries = Entries()
    set_aside: list[tuple[int, str]] = []
    has_known = has_unknown = False
    for record in records:
        problems = []
        has_pieces = False
        for piece in split(record.value, columns):
            if isinstance(piece, Unusable):
                problems.append(piece)
                continue
            has_pieces = True
            if isinstance(piece, Part):
                entries.add_part(piece, record)
            else:
                entries.add_note(piece, record.line)
        has_known |= has_pieces or not problems
        if problems:
            kinds = set(map(type, problems))
            has_known |= not kinds <= {Unrecognised, Malformed}
            has_unknown |= Unrecognised in kinds
            set_aside += [(record.line, reason) for reason in dict.fromkeys(map(str, problems))]
    lines = records.count if isinstance(records, Lines) else 0
    yield Skimmed(entries.rows(), set_aside, has_known, has_unknown, lines)
