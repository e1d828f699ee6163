"""English or Chinese, as the browser asks."""

import tomllib
from functools import cache
from pathlib import Path

from flask import request

LANGUAGES = ("en", "zh")


def language() -> str:
    """The one chosen on the page, else the first of the browser's that the page speaks."""
    wanted = (request.cookies.get("casemill-language", ""), *request.accept_languages.values())
    return next((code for each in wanted if (code := each[:2].lower()) in LANGUAGES), "en")


def translate(text: str, **values: object) -> str:
    """`text` is the English wording, or a key such as `hold.conflict` that both languages spell out."""
    worded = wordings(language()).get(text, text)
    return worded.format(**values) if values else worded


@cache
def wordings(code: str) -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("wordings").joinpath(f"{code}.toml").read_text(encoding="utf-8"))
