"""Errors whose message is meant for the user. None may quote inbox text."""

from collections.abc import Iterable
from difflib import get_close_matches


class CasemillError(Exception):
    """Bad usage or input. The message says where, what and how to mend it."""

    exit_status = 2


class CheckFailed(CasemillError):
    """The command ran, and what it checks does not hold."""

    exit_status = 1


def suggest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest known name, or lists some."""
    names = sorted(known)
    if close := get_close_matches(name, names, n=1, cutoff=cutoff):
        return f"Did you mean {close[0]}?"
    return f"Known: {', '.join(names[:30]) or 'none'}{', …' if len(names) > 30 else ''}."
