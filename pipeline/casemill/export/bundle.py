"""What every target is given, and what the targets share."""

import site
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from casemill.evaluate.wire import wire_messages
from casemill.grading.legacy_template import fields, render
from casemill.store.cases import row_to_fields
from casemill.store.progress import progress
from casemill.store.tables import row_groups
from casemill_schemas.tools import Tools

Json = dict[str, Any]


@dataclass
class Bundle:
    source: Path  # a cases.parquet
    where: pl.Expr
    version: str | None
    digest: str
    tools: Tools
    folder: Path  # empty; the target fills it
    count: int = 0
    limits: Counter[str] = field(default_factory=Counter)  # what the target cannot express, and in how many cases
    settings: Json = field(default_factory=dict)  # more keys for the manifest

    @property
    def name(self) -> str:
        return f"casemill-{self.version or 'unreleased'}-{self.digest[:12]}"

    @property
    def stamp(self) -> Json:
        return {"dataset_version": self.version, "dataset_digest": self.digest}

    def parts(self) -> Iterator[pl.DataFrame]:
        for part in progress(row_groups(self.source), "Exporting", "row groups"):
            chosen = part.filter(self.where)
            self.count += chosen.height
            yield chosen

    def cases(self) -> Iterator[Json]:
        return (row_to_fields(row) for part in self.parts() for row in part.iter_rows(named=True))

    def write_lines(self, name: str, records: Iterable[Json]) -> None:
        with (self.folder / name).open("wb") as file:
            file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)

    def add_file(self, name: str, template: str) -> None:
        (self.folder / name).write_bytes(files(__package__).joinpath("files", template).read_bytes())

    def add_grading(self) -> None:
        """For an export that calls casemill's grading: the tools' facts, and where casemill is on this machine."""
        python = {"executable": sys.executable, "version": sys.version_info[:2], "packages": site.getsitepackages()}
        self.settings |= {"python": python} | self.tools.model_dump(exclude_defaults=True)


def stated(case: Json) -> Json:
    """Without the fields that are empty."""
    return {name: value for name, value in case.items() if value}


def criteria(case: Json) -> list[Json]:
    return [*case["success_criteria"], *case["forbidden"]]


def answers(case: Json) -> list[str]:
    """The words that a case expects, for a target's column of reference answers."""
    found = []
    for criterion in case["success_criteria"]:
        if criterion["type"] == "legacy" and criterion["grader"] not in ("string_check", "text_similarity"):
            found += criterion.get("ideal", [])
        elif criterion["type"] == "legacy" and criterion.get("operation") != "ne":
            found += [render(ideal, {}) for ideal in criterion.get("ideal", []) if not fields(ideal)]
        elif criterion["type"] == "text":
            found += [
                text for test in ("equals", "contains", "prefix", "similar_to") for text in criterion.get(test, [])
            ]
        elif criterion["type"] == "number":
            found.append(f"{criterion['equals']:.15g}")
    return found or list(filter(None, [case["expected"].get("outcome")]))


def prompt(case: Json) -> list[Json]:
    """The context as an endpoint takes it, with the case's clock."""
    now = case["seed_data"].get("now")
    clock = [{"role": "system", "content": f"The current time is {now}."}] if now else []
    return clock + wire_messages(case["messages"])
