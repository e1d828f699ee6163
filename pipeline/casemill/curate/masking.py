"""Text that the scrubber missed, and what must not reach git."""

from collections.abc import Iterator
from typing import Any

from casemill.store.workspace import Workspace

HEADLINE_CHARACTERS = 240


def headline(asked: str, workspace: Workspace) -> str:
    """The start of a request on one line, without the values that have been denied since the build."""
    if deny := workspace.params.scrub.deny:
        from casemill.scrub.lists import listed

        for start, end in listed(tuple(deny)).find(asked):
            asked = asked[:start] + "█" * (end - start) + asked[end:]
    line = " / ".join(" ".join(each.split()) for each in asked.splitlines() if each.strip())
    return line if len(line) <= HEADLINE_CHARACTERS else f"{line[:HEADLINE_CHARACTERS]}…"


def texts_in(value: Any) -> Iterator[str]:
    """Every key, text and number in plain data."""
    if isinstance(value, dict):
        yield from texts_in([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
    elif value is not None:
        yield str(value)
