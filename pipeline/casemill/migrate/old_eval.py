"""An old eval as every reader describes it, whatever file it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from casemill_schemas.migration import EvalPlan

Json = dict[str, Any]


class Refused(Exception):
    """Why a row, or a whole eval, cannot become cases. The message quotes none of its text."""


class Row(NamedTuple):
    path: Path
    line: int | None
    sample: Any


class Shaped(NamedTuple):
    """A row in the form that the SQL mapping reads."""

    input: Any
    ideal: Any = None
    criteria: list[Json] | None = None  # instead of the eval's `grader`
    ungraded: str | None = None  # why no criterion could be carried


class Recording(NamedTuple):
    """What a model answered to a row in an old run, and the grades that it got."""

    row: int
    run: str
    output: list[Json]
    passed: bool | None
    grades: dict[str, bool]  # by the name of the criterion
    judged: tuple[str, str] | None = None  # the judge's reply, and the choice that was read from it


@dataclass
class OldEval:
    name: str
    kind: str  # its old class
    path: Path  # the file that defines it
    data: list[Path] = field(default_factory=list)  # JSONL files
    rows: list[Row] = field(default_factory=list)  # from files of other formats
    problem: str | None = None  # why none of its rows can be carried

    grader: str | None = None  # the deterministic grader of each row's ideal
    ignore_case: bool = False
    fidelity: str = "exact"
    few_shot: list[Json] = field(default_factory=list)
    text_role: str = "user"  # of an input that is one string
    shape: Callable[["OldEval", Json, int], Shaped] | None = None  # for rows that SQL alone cannot map
    tools: list[Json] = field(default_factory=list)
    has_tools: bool = False  # even if their definitions were not saved
    checks_tools: bool = False  # by a grader that is carried
    plan: EvalPlan | None = None

    aliases: list[str] = field(default_factory=list)
    sets: list[str] = field(default_factory=list)
    description: str | None = None
    notes: list[str] = field(default_factory=list)
    rubrics: list[Json] = field(default_factory=list)
    labels: list[Json] = field(default_factory=list)  # filled as `shape` meets rows that test the judge
    recordings: list[Recording] = field(default_factory=list)
    graded_in: set[Path] = field(default_factory=set)  # the files that its recordings come from
    logged_rows: int = 0  # drawn from production logs, and moved to the inbox

    def case_id(self, row: int) -> str:
        return f"{self.name}.{row}"
