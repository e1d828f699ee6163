"""Comparisons that are fair to a good agent."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

_HAN = "\u3400-\u9fff"
_THIN_GROUPING = re.compile(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))")
_GROUPED_NUMBER = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_SPACE_BESIDE_HAN = re.compile(rf"(?<=[{_HAN}]) | (?=[{_HAN}])")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "‐": "-", "–": "-", "`": ""})
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_WORD = re.compile(rf"[{_HAN}]{{2}}|[^\s{_HAN}]+")
_PROSE_KEY = re.compile("summary|thought|reason|note|comment|explanation|query|question|description|message", re.I)
_EXACT_KEY = re.compile("address|street|name|(?:^|_)id$|path|date|time|expression", re.I)


@lru_cache(maxsize=4096)
def normalise(text: str) -> str:
    """Without differences of case, width, spacing, emphasis and digit grouping."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _THIN_GROUPING.sub("", text)).translate(_TYPOGRAPHY)
        text = _SPACE_BESIDE_HAN.sub("", " ".join(text.split()))
    text = " ".join(text.replace("**", "").replace("`", "").casefold().split())
    return _GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), text) if "," in text else text


def find_phrase(phrase: str, text: str) -> int | None:
    """Where the phrase starts in the normalised text. `30` is not in `130` or `30.5`, nor `correct` in `incorrect`."""
    phrase, text = normalise(phrase), normalise(text)
    if not phrase or phrase not in text:
        return None
    before = r"(?<!\d)(?<!\d\.)" if phrase[0].isdigit() else "(?<![a-z])" if "a" <= phrase[0] <= "z" else ""
    after = r"(?!\d)(?!\.\d*[1-9])" if phrase[-1].isdigit() else ""
    found = re.search(before + re.escape(phrase) + after, text)
    return found.start() if found else None


def is_prose(key: str, value: Any) -> bool:
    """Whether a good agent might word this argument otherwise."""
    if not isinstance(value, str) or _EXACT_KEY.search(key):
        return False
    return len(_WORD.findall(value)) >= (2 if _PROSE_KEY.search(key) else 4)


def differing_arguments(
    expected: Mapping[str, Any], actual: Mapping[str, Any] | None, pinned: Collection[str] = ()
) -> list[str]:
    """The expected arguments that the call lacks or gets wrong. Prose and list order count only where pinned."""
    actual = actual or {}
    return [
        key
        for key, value in expected.items()
        if not same_value(value, actual.get(key), pinned=key in pinned) and (key in pinned or not is_prose(key, value))
    ]


def same_value(expected: Any, actual: Any, *, pinned: bool = True) -> bool:
    """An object may have more keys than expected, and times compare as instants."""
    if isinstance(expected, bool) != isinstance(actual, bool):
        return False
    if isinstance(expected, dict):
        return isinstance(actual, dict) and not differing_arguments(expected, actual, expected if pinned else ())
    if isinstance(expected, list):
        return isinstance(actual, list) and len(expected) == len(actual) and _same_items(expected, actual, pinned)
    if expected == actual:
        return True
    if not (isinstance(expected, str | int | float) and isinstance(actual, str | int | float)):
        return False
    expected, actual = str(expected), str(actual)
    return _same_instant(expected, actual) or normalise(expected) == normalise(actual)


def _same_items(expected: list[Any], actual: list[Any], in_order: bool) -> bool:
    if in_order:
        return all(map(same_value, expected, actual))
    left = list(actual)
    for item in expected:
        match = next((index for index, other in enumerate(left) if same_value(item, other, pinned=False)), None)
        if match is None:
            return False
        del left[match]
    return True


def _same_instant(expected: str, actual: str) -> bool:
    if not (_TIME.match(expected) and _TIME.match(actual)):
        return False
    try:
        first, second = datetime.fromisoformat(expected), datetime.fromisoformat(actual)
    except ValueError:
        return False
    # A time with no zone is read in the other's.
    return first.replace(tzinfo=first.tzinfo or second.tzinfo) == second.replace(tzinfo=second.tzinfo or first.tzinfo)
