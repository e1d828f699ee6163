"""One step of a trace, whichever tool recorded it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import msgspec

from casemill.intake.parsing import Fields

# A `trace` is the record of the whole; a `judge` is a check on the agent and no part of the conversation.
Kind = Literal["trace", "model", "tool", "agent", "judge"]


class Event(msgspec.Struct, gc=False):
    """A message that was logged apart from its span."""

    order: tuple[float, int]
    name: str
    body: Fields


class Span(msgspec.Struct, gc=False):
    format: str
    trace: str
    id: str
    parent: str | None = None
    kind: Kind | None = None
    name: str | None = None
    start: float | None = None
    updated: str | None = None  # of two copies, the later one wins
    input: Any = None  # unparsed until it is needed
    output: Any = None
    tools: Any = None
    error: str | None = None
    agent: str | None = None
    call_id: str | None = None
    follows: str | None = None  # the call whose history the provider kept, so that this one does not repeat it
    read_late: Callable[["Span", Any], tuple[Any, Any]] | None = None  # completes a model call's request and output
    attributes: Fields | None = None  # from which it does so
    metadata: Fields | None = None
    feedback: Fields | None = None
    events: Sequence[Event] = ()


def merge_copies(spans: Iterable[Span]) -> dict[str, Span]:
    """By id. Overlapping exports repeat a span, and a patch or a log record completes one."""
    merged: dict[str, Span] = {}
    for span in sorted(spans, key=lambda span: span.updated or ""):
        if (known := merged.setdefault(span.id, span)) is span:
            continue
        events = [*known.events, *(event for event in span.events if event not in known.events)]
        if known.attributes and span.attributes:
            span.attributes = known.attributes | span.attributes
        if known.tools and span.tools and known.tools != span.tools:
            span.tools = [known.tools, span.tools]
        for name in span.__struct_fields__:
            if (value := getattr(span, name)) is not None:
                setattr(known, name, value)
        known.events = events
    return merged
