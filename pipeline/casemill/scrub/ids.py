"""Ids and file names. One that identifies someone becomes a hash, which is the same in every batch."""

import hashlib
import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

from casemill.scrub.detect.lexicon import is_given_name, is_surname
from casemill.scrub.locate import Finder, detecting_reader
from casemill.scrub.reading import Reader, Text
from casemill.scrub.records import NAMING_KEYS, Record
from casemill.scrub.spelling import LETTER, fold
from casemill.scrub.weighing import TERSE
from casemill.scrub.words import is_word
from casemill.store.files import visible_files
from casemill_schemas.params.scrub import ScrubParams

_RANDOM = re.compile(
    r"anon-[0-9a-f]{16}|(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])(?![0-9]{17}x)[0-9a-f]{12,})(?![0-9a-z])",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\+?\d[\d -]{8,}\d")
_WORD = re.compile(rf"[A-Z]?[a-z]+(?!{LETTER})|[A-Z][a-z]+(?=[A-Z])|{LETTER}+")
_SUFFIX = re.compile(r"(?:\.(?:jsonl?|ndjson|[ct]sv|xlsx?|txt|parquet|pdf|gz|zip))+$", re.IGNORECASE)


def id_spellings(raw: str) -> tuple[str, str]:
    """The two ways in which a batch can store this id: as it is, or hashed."""
    return raw, f"anon-{hashlib.sha256(raw.encode(errors='replace')).hexdigest()[:16]}"


def file_spellings(raw: str) -> tuple[str, str]:
    """The same for a file's path below the inbox. The hash keeps the suffix."""
    suffix = _SUFFIX.search(raw)
    return raw, id_spellings(raw)[1] + (suffix[0] if suffix else "")


def names_in(record: Record) -> Iterator[str]:
    for key in NAMING_KEYS:
        value = record.get(key, [])
        yield from [value] if isinstance(value, str) else value


def as_text(name: str) -> Text:
    """What is examined of an id: not its random parts, in which a detector would find numbers by chance."""
    text = _RANDOM.sub("", _SUFFIX.sub("", name)).replace("/", " ")
    # Numbers once more by themselves, since after `ticket-` a phone passes for a ticket number.
    return Text(". ".join([text, *_NUMBER.findall(text)]), TERSE)


class Namer:
    def __init__(self, reader: Reader, finder: Finder, archived: Collection[str] = ()) -> None:
        """A name that is archived keeps its spelling, whatever the detector says today."""
        self._reader, self._finder, self._archived = reader, finder, archived

    def with_safe_names(self, record: Record) -> Record:
        safe = dict(record)
        for key in record.keys() & NAMING_KEYS:
            if key == "file":
                safe[key] = self.file(record[key])
            else:
                safe[key] = self._id(record[key]) if isinstance(record[key], str) else list(map(self._id, record[key]))
        return safe

    def file(self, raw: str) -> str:
        return file_spellings(raw)[self._identifies(raw)]

    def _id(self, raw: str) -> str:
        spellings = id_spellings(raw)
        return next((each for each in spellings if each in self._archived), None) or spellings[self._identifies(raw)]

    def _identifies(self, name: str) -> bool:
        (reading,) = self._reader.read([as_text(name)])
        words = map(fold, _WORD.findall(reading.text))
        return bool(self._finder.values_in(reading)) or any(_is_full_name(*pair) for pair in pairwise(words))


def without_file_names(message: str, inbox: Path, params: ScrubParams) -> str:
    """An error message in which a file whose name identifies someone is described instead."""
    namer = Namer(detecting_reader(params.model_dump_json()), Finder())
    for path in sorted(visible_files(inbox), key=lambda path: -len(str(path))):
        name = path.relative_to(inbox).as_posix()
        if path.name in message and (safe := namer.file(name)) != name:
            described = f"{safe} (the file of {path.stat().st_size} bytes, whose name identifies someone)"
            message = message.replace(name, described).replace(path.name, safe)
    return message


def _is_full_name(first: str, second: str) -> bool:
    is_pair = (is_given_name(first) and is_surname(second)) or (is_surname(first) and is_given_name(second))
    return is_pair and not (is_word(first) and is_word(second))
