"""One spelling of a value, for storing and for hashing."""

import hashlib
from typing import Any

import orjson


def to_json(value: Any) -> str:
    """Compact UTF-8 JSON with sorted keys."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def fingerprint(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()
