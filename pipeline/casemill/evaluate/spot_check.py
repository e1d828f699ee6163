"""Sheets of trials for people to review, and their answers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from casemill.evaluate.metrics import OUTCOME
from casemill.evaluate.replay import step_lines
from casemill.evaluate.runs import Run
from casemill.intake.tables import read_column
from casemill.store.canonical import fingerprint
from casemill.store.errors import CasemillError
from casemill.store.files import replacing
from casemill.store.spreadsheet import write_csv
from casemill.store.workspace import Workspace

FINDINGS = ("agent right", "agent wrong", "criterion too strict", "mock untrue")
VERDICTS = ("pass", "fail")
LONGEST_CELL = 32_000  # a spreadsheet holds 32,767 characters
_SPELLINGS = {"passed": "pass", "yes": "pass", "通过": "pass", "failed": "fail", "no": "fail", "不通过": "fail"}
_TRIAL = re.compile(r"(?P<run>[^/]+)/(?P<case_id>.+)#(?P<repeat>\d+)@\w+", re.DOTALL)


class Answer(NamedTuple):
    key: str
    trial: dict[str, Any]
    reviewer: str
    value: str


def trial_key(run: Run, trial: Mapping[str, Any]) -> str:
    """It ends in a hash of the trace, so that an answer is never applied to another one."""
    return f"{run.name}/{trial['case_id']}#{trial['repeat']}@{fingerprint(trial['messages'])[:6]}"


def write_sheet(run: Run, path: Path, size: int, seed: int, judged: bool) -> int:
    """Passed and failed trials in equal parts, as far as there are both."""
    if path.exists():
        raise CasemillError(f"{path} exists, and may hold someone's answers. Name another file with --out.")
    drawn = _draw(run, size, seed, judged)
    trials = [
        each for each in run.trials(pl.col("case_id").is_in([*drawn])) if drawn[each["case_id"]] == each["repeat"]
    ]
    trials.sort(key=lambda each: fingerprint([each["case_id"], seed, "order"]))
    rows = [_sheet_row(run, trial, judged) for trial in trials]
    # The byte order mark tells Excel that this is UTF-8.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, list(rows[0]), ([*row.values()] for row in rows))
    return len(rows)


def _draw(run: Run, size: int, seed: int, judged: bool) -> dict[str, int]:
    """One repeat of each drawn case: repeats are too alike to count as several labels."""
    where = pl.col("judgements") != "[]" if judged else OUTCOME != "could_not_run"
    trials = run.read(["case_id", "repeat", "outcome"], where).rows()
    if not trials:
        raise CasemillError(f"The run {run.name} has no {'judged' if judged else 'passed or failed'} trial to draw.")
    trials.sort(key=lambda each: fingerprint([*each[:2], seed]))
    piles = ([each for each in trials if (each[2] == "pass") == passed] for passed in (False, True))
    drawn: dict[str, int] = {}
    for case_id, repeat, _ in filter(None, chain.from_iterable(zip_longest(*piles))):
        if len(drawn) < size:
            drawn.setdefault(case_id, repeat)
    return drawn


def _sheet_row(run: Run, trial: Mapping[str, Any], judged: bool) -> dict[str, Any]:
    """A sheet for calibration hides the judge's verdict, which would sway the reviewer."""
    if judged:
        asked = (("Must NOT hold. " if each["forbidden"] else "") + each["question"] for each in trial["judgements"])
        shown = {"verdict": "", "note": "", "criteria": "\n\n".join(asked)[-LONGEST_CELL:]}
    else:
        shown = {"finding": "", "note": "", **{name: trial[name] for name in ("outcome", "reason", "expected_outcome")}}
    conversation = "\n".join(f"{speaker}: {text}" for _, speaker, text in step_lines(trial))
    return {"trial": trial_key(run, trial), "reviewer": "", **shown, "conversation": conversation[-LONGEST_CELL:]}


def read_answers(workspace: Workspace, sheets: Sequence[Path], column: str, choices: Sequence[str]) -> list[Answer]:
    """Rows left blank are skipped. Where no reviewer is named, the sheet stands for one."""
    rows = [row for sheet in sheets for row in _filled_rows(sheet, column, choices)]
    if not rows:
        raise CasemillError(f"No {column} is filled in. Write one of these in that column: {', '.join(choices)}.")
    trials: dict[str, dict[str, Any]] = {}
    for name in sorted({named["run"] for _, named, _, _ in rows}):
        run, wanted = Run.finished(workspace, name), [named["case_id"] for _, named, _, _ in rows]
        trials |= {trial_key(run, trial): trial for trial in run.trials(pl.col("case_id").is_in(wanted))}
    for where, named, _, _ in rows:
        if named[0] not in trials:
            raise CasemillError(f"{where}: the run {named['run']} no longer holds this trace. Delete the row.")
    return [Answer(named[0], trials[named[0]], reviewer, value) for _, named, reviewer, value in rows]


def _filled_rows(sheet: Path, column: str, choices: Sequence[str]) -> Iterator[tuple[str, re.Match[str], str, str]]:
    columns = (read_column(sheet, name) for name in ("trial", "reviewer", column))
    for number, (key, reviewer, cell) in enumerate(zip(*columns, strict=True), 1):
        if value := " ".join(re.findall(r"[^\W_]+", cell.casefold())):
            where, value = f"{sheet}, trial {number}", _SPELLINGS.get(value, value)
            if value not in choices:
                raise CasemillError(f"{where}: the {column} must be one of: {', '.join(choices)}.")
            if not (named := _TRIAL.fullmatch(key.strip())):
                raise CasemillError(f"{where}: the trial column is not as `casemill spot-check` wrote it.")
            yield where, named, " ".join(reviewer.casefold().split()) or str(sheet.resolve()), value


def findings(workspace: Workspace, sheets: Sequence[Path]) -> list[dict[str, Any]]:
    """For passed and failed trials: how often each finding was made, and on which cases."""
    answers = read_answers(workspace, sheets, "finding", FINDINGS)
    counts = Counter((each.trial["outcome"], each.value) for each in answers)
    return [
        {
            "outcome": key[0],
            "finding": key[1],
            "answers": count,
            "cases": sorted({each.trial["case_id"] for each in answers if (each.trial["outcome"], each.value) == key}),
        }
        for key, count in sorted(counts.items())
    ]
