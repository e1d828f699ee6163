"""The templates and word lists in data/, which a language model wrote for this project."""

import re
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")


@cache
def sections(file: str) -> dict[str, list[str]]:
    """The lines under each `[name]` of a file."""
    parts = re.split(r"(?m)^\[(\w+)]\n", (DATA / file).read_text(encoding="utf-8"))
    return {
        name: [line for line in body.splitlines() if line] for name, body in zip(parts[1::2], parts[2::2], strict=True)
    }


@cache
def word_list(name: str) -> list[str]:
    return [word for line in sections("words.txt")[name] for word in line.split("|")]
