"""Runs, comparisons and trials on standard output."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from casemill.cli.output import print_table, printable

if TYPE_CHECKING:
    from casemill.evaluate.calibration import Calibration
    from casemill.evaluate.report import Report
    from casemill.evaluate.summary import Summary

MOST_TRIALS = 10
MOST_ROWS = 50
LONGEST_CONTEXT = 400
_NEXT_STEPS = {
    "missing_fixture": "Some calls had no fixture. Draft them with `casemill fixtures {run}`.",
    "judge": "Some cases need a judge's verdict. See --judge-model.",
}
_LEFT_TO_JSON = ("dataset_digest", "started_at", "success_low", "success_high", "trials", "latency_p95")


def say(text: str = "") -> None:
    click.echo(printable(text))


def print_rows(rows: Sequence[Mapping[str, Any]], style: str = "table") -> None:
    print_table(rows, list(rows[0]) if rows else [], style)


def print_summary(summary: "Summary") -> None:
    from casemill.evaluate.metrics import CONDUCT, SPENDING, shown

    record, found = summary.record, summary.overall
    say(
        f"{record.name}: {found['passed']} passed, {found['failed']} failed, {found['could_not_run']} could not run "
        f"({found['cases']} cases of {record.dataset_label}, system {record.system_version})"
    )
    if found["success"] is not None:
        low, high = (shown("success", found[name]) for name in ("success_low", "success_high"))
        say(f"Task success {shown('success', found['success'])} (95% interval {low} to {high})")
        for names in ((*CONDUCT, "consistency"), SPENDING):
            stated = (
                f"{name.replace('_', ' ')} {shown(name, found[name])}" for name in names if found[name] is not None
            )
            say(f"{'Per trial: ' * (names is SPENDING)}{', '.join(stated)}".capitalize())
    if len(summary.passed_by_repeat) > 1:
        say(f"Passed in each repeat: {', '.join(map(str, summary.passed_by_repeat))}")
    if summary.cost is not None:
        say(f"The agent cost ${summary.cost:,.4f}")
    _print_not_passed(summary.not_passed, record.name)


def _print_not_passed(trials: Sequence[Mapping[str, Any]], run: str) -> None:
    if not trials:
        return
    causes = Counter(trial["cause"] for trial in trials)
    halted = [trial for trial in trials if trial["cause"] == "not_run"]
    listed = {trial["case_id"]: trial for trial in trials if trial["cause"] != "not_run"}
    say()
    for case_id, trial in list(listed.items())[:MOST_TRIALS]:
        say(f"  {trial['outcome'].replace('_', ' ')}  {case_id}: {' '.join(trial['reason'].split())[:300]}")
    if len(listed) > MOST_TRIALS:
        say(f"  and {len(listed) - MOST_TRIALS} more case(s)")
    if halted:
        say(f"  {len(halted)} trial(s) were not begun: {halted[0]['reason']}")
    if listed:
        say(f"Replay one with `casemill show {next(iter(listed))} --run {run}`.")
    for cause in filter(causes.get, _NEXT_STEPS):
        say(_NEXT_STEPS[cause].format(run=run))


def print_measures(rows: Sequence[Mapping[str, Any]], style: str) -> None:
    from casemill.evaluate.metrics import shown

    if style != "table":
        print_rows(rows, style)
    elif not rows:
        say("There are no results yet. Make a run with `casemill run`.")
    else:
        names = [
            name for name in rows[0] if name not in _LEFT_TO_JSON and any(row[name] not in (None, {}) for row in rows)
        ]
        print_rows([{name: shown(name, row[name]) for name in names} for row in rows])


def print_report(report: "Report", style: str) -> None:
    if style != "table":
        click.echo({"markdown": report.markdown, "html": report.html, "junit": report.junit}[style](), nl=False)
        return
    say("\n".join([report.title, *report.notes]))
    for title, rows in report.sections:
        if rows:
            say(f"\n{title}")
            print_rows(rows[:MOST_ROWS])
            if len(rows) > MOST_ROWS:
                say(f"and {len(rows) - MOST_ROWS} more; --format markdown lists them all")


def print_calibration(calibration: "Calibration", style: str) -> None:
    from casemill.evaluate.metrics import shown

    if style != "table":
        print_rows(calibration.slices, style)
    else:
        rows = [{k: v if isinstance(v, int) else shown(k, v) for k, v in row.items()} for row in calibration.slices]
        names = list(rows[0])
        first_of_judge = names.index("labels")
        if rows[0]["reviewed_twice"]:
            say("The reviewers against each other")
            print_table(rows, names[:first_of_judge], style)
            say()
        say("The judge against the agreed labels")
        print_table(rows, ["slice", *names[first_of_judge:]], style)
        say()
    for version, doubt in calibration.doubts.items():
        found = f"cannot decide a gate: {doubt}" if doubt else "the judge may decide a gate"
        click.echo(printable(f"Rubric version {version}: {found}."), err=style != "table")


def print_replay(trial: Mapping[str, Any]) -> None:
    """The context in brief, then the trial with each verdict under the step that it points at."""
    from casemill.evaluate.replay import step_lines
    from casemill.store.documents import to_yaml

    say(f"{trial['case_id']} in {trial['run']}, repeat {trial['repeat']}: {trial['outcome'].replace('_', ' ')}")
    for label, text in (("Expected", trial["expected_outcome"]), ("Clock", trial["now"]), ("Because", trial["reason"])):
        if text:
            say(f"{label}: {text}")
    say()
    lines = list(step_lines(trial))
    for index, (step, speaker, text) in enumerate(lines):
        if step < trial["start"] - 1 and len(text) > LONGEST_CONTEXT:
            text = text[:LONGEST_CONTEXT] + " …"
        mark = ">" if step == trial["failed_step"] else " "
        say(f"{mark}{step:>3} {speaker:<7}{textwrap.indent(text, ' ' * 12).lstrip()}")
        if index + 1 == len(lines) or lines[index + 1][0] != step:
            for verdict in trial["verdicts"]:
                if verdict["outcome"] == "fail" and verdict["step"] == step and trial["outcome"] == "fail":
                    say(f"{'':12}FAILS HERE: {verdict['reason']}")
            if step == trial["start"] - 1:
                say(f"{'':5}--- the trial begins ---")
    say()
    print_table(trial["verdicts"], ["outcome", "type", "step", "reason"], "table")
    for judgement in trial["judgements"]:
        say(f"\nJudged by {judgement['model']}:\n{to_yaml(judgement['findings'] or judgement['answers']).rstrip()}")
    if trial["missing_fixtures"]:
        drafts = [call | {"returns": None} for call in trial["missing_fixtures"]]
        say(f"\nMissing fixtures:\n{to_yaml(drafts).rstrip()}")
