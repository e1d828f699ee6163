"""API keys: read from the environment, and kept out of what a run stores."""

import os
import re
from collections.abc import Callable

from casemill.store.errors import CasemillError

_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")


def api_key(variable: str | None) -> str:
    if variable and not os.environ.get(variable):
        raise CasemillError("A key option names an environment variable that is not set. Give its name, not the key.")
    key = os.environ.get(variable or "OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise CasemillError(f"{variable or 'OPENAI_API_KEY'} holds characters that no key has. Copy the key again.")
    return key


def key_hider(*variables: str | None) -> Callable[[str], str]:
    """Errors and agents echo keys. A short value is taken for a placeholder, since hiding it would garble words."""
    keys = [
        value.strip()
        for name, value in os.environ.items()
        if (name in variables or _SECRET_NAME.search(name))
        and re.fullmatch(r"\s*(?=.*[A-Za-z])[\w.+/=~-]{12,}\s*", value)
    ]

    def hide(text: str) -> str:
        for key in keys:
            text = text.replace(key, "[key]")
        return text

    return hide
