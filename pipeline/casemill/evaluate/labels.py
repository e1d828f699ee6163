"""Labelled work to measure a judge on: from reviewers' sheets, or from migrated meta-evals."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import polars as pl

from casemill.evaluate.calibration import Labelled
from casemill.evaluate.harness import helper_chat, run_to_end
from casemill.evaluate.keys import key_hider
from casemill.evaluate.replay import trace_of
from casemill.evaluate.spot_check import VERDICTS, Answer, read_answers
from casemill.evaluate.turn import CouldNotRun, Usage
from casemill.grading.trace import Trace
from casemill.store.errors import CasemillError
from casemill.store.progress import progress
from casemill.store.tables import read_table
from casemill.store.workspace import Workspace
from casemill_schemas.criteria import JudgeCriterion
from casemill_schemas.runs import JudgeOptions


class _Work(NamedTuple):
    trace: Trace
    judgements: list[dict[str, Any]]  # each has its `criterion`, and whether that is `forbidden`
    slices: list[str]
    labels: list[bool]


def from_sheets(workspace: Workspace, sheets: Sequence[Path], options: JudgeOptions) -> list[Labelled]:
    """With a judge in `options`, the traces are judged anew, so that the same labels serve for another model."""
    by_trial: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
    for answer in read_answers(workspace, sheets, "verdict", VERDICTS):
        if by_trial[answer.key].setdefault(answer.reviewer, answer).value != answer.value:
            raise CasemillError(f"One reviewer gave both verdicts on {answer.key}. Check the reviewer column.")
    work = []
    for key, by_reviewer in by_trial.items():
        answers = [by_reviewer[name] for name in sorted(by_reviewer)]
        if len(answers) > 2:
            raise CasemillError(f"{key} has {len(answers)} reviewers. Give the sheets of two.")
        if len(answers) == 2 and (trial := answers[0].trial)["judgements"]:
            work.append(
                _Work(trace_of(trial), trial["judgements"], trial["slices"], [a.value == "pass" for a in answers])
            )
    if not work:
        raise CasemillError(
            "No judged trial has the verdicts of two reviewers. Have each fill in a copy of the same "
            "`casemill spot-check --judged` sheet, and give both."
        )
    return _labelled(work, options)


def from_meta_evals(workspace: Workspace, evals: Sequence[str], options: JudgeOptions) -> list[Labelled]:
    if not options.judge_model:
        raise CasemillError("Name the judge to measure, with --judge-url and --judge-model.")
    rows = read_table(workspace.built(workspace.table("migrate", "calibration"))).drop_nulls("passed")
    rows = rows.filter(pl.col("eval").is_in(evals)) if evals else rows
    if rows.is_empty():
        raise CasemillError("There are no such migrated labels. See: casemill sql 'FROM migration WHERE labels > 0'")
    work = [
        _Work(
            Trace([{"role": "assistant", "content": row["output"]}]),
            [{"criterion": orjson.loads(row["criterion"]), "forbidden": False}],
            [f"eval:{row['eval']}"],
            [row["passed"]],
        )
        for row in rows.iter_rows(named=True)
    ]
    return _labelled(work, options)


def _labelled(work: Sequence[_Work], options: JudgeOptions) -> list[Labelled]:
    if options.judge_model or options.judge_url:
        run_to_end(_judge_anew(work, options))
    items = []
    for _, judgements, slices, labels in work:
        met = {None if each["holds"] is None else each["holds"] != each["forbidden"] for each in judgements}
        verdict = False if False in met else None if None in met else True
        versions = [each["rubric_version"] for each in judgements]
        items.append(Labelled(judgements[0]["judge"], judgements[0]["model"], versions, slices, verdict, labels))
    return items


async def _judge_anew(work: Sequence[_Work], options: JudgeOptions) -> None:
    from casemill.evaluate.judge import Judge

    if not (options.judge_model and options.judge_url):
        raise CasemillError("Give both --judge-url and --judge-model.")
    waiting = iter(progress(work, "judging", "labels"))

    async def take(judge: Judge) -> None:
        for each in waiting:
            for judgement in each.judgements:
                criterion = JudgeCriterion.model_validate(judgement["criterion"])
                check, record = await judge.judge(criterion, each.trace, Usage())
                judgement.update(record, holds=check.holds)

    async with AsyncExitStack() as stack:
        judge = Judge(await helper_chat(options.judge_model, options, stack), options.judge_samples)
        try:
            await asyncio.gather(*(take(judge) for _ in range(options.concurrency)))
        except CouldNotRun as error:
            raise CasemillError(key_hider(options.judge_key_env)(f"The judge failed: {error}")) from None
