"""What the first reading makes of a record: pieces that say where it belongs."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from casemill.intake.parsing import Fields
from casemill.intake.unusable import Unusable


class Record(Struct, gc=False):
    line: int
    value: Any  # JSON bytes, a sheet's row as a dict, or Unusable
    offset: int | None = None  # where the bytes can be read again


class Part(Struct, gc=False):
    """Some of an incident. It is read again, with the other parts, when its incident's turn comes."""

    reader: str  # row, excerpt, ticket, or a key of `formats.table.TRACE_READERS`
    key: str  # the id of its trace, ticket or row
    value: Any  # what encodes as its JSON. A tuple is that text in chunks.
    aliases: Sequence[str] = ()  # ids of its steps, by which a note may name it
    session: str | None = None
    user: str | None = None
    time: float | None = None  # orders the traces of a session
    mentions: Sequence[str] = ()  # ids in a ticket's text, which may name traces
    links: Sequence[str] = ()  # how a later logged call would name this one
    previous: str | None = None  # the link of the logged call that this one continues


class Note(Struct, gc=False):
    """Something said about an incident. An `answer` is one score of an annotation; `facts` are incident keys."""

    target: str
    kind: Literal["annotation", "answer", "facts"]
    value: Fields


Piece = Part | Note | Unusable
