"""Whether a candidate may be released."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import orjson
import polars as pl

from casemill.evaluate.calibration import distrust
from casemill.evaluate.metrics import OUTCOME, SPENDING, shown
from casemill.evaluate.pairing import BROKEN, check_same_dataset, pair
from casemill.evaluate.report import Report, Section, Test
from casemill.evaluate.runs import NARROW_COLUMNS, TRANSIENT, Run
from casemill.store.documents import load
from casemill.store.errors import CasemillError, suggest
from casemill.store.workspace import Workspace
from casemill_schemas.gate import Floor, Gate, Invariant, Limit, Rule, Waiver

TOLERANCE = 1e-9
HIGH_RISK = Rule(owner="casemill", reason="One high-risk failure is too many, whatever the average.")
MISSING_RESULTS = Rule(owner="casemill", reason="A case with no result has not passed.")
FAILED = pl.col("status") == "fail"


class Finding(NamedTuple):
    rule: str
    result: Literal["passed", "blocked", "no cases"]
    found: str
    cases: dict[str, str]  # those that break the rule, and why
    owner: str
    reason: str


@dataclass(frozen=True)
class GateDecision:
    base: str
    candidate: str
    scope: str
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return not self.blocking

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.result == "blocked"]

    def report(self) -> Report:
        rules = [
            {"rule": each.rule, "result": each.result, "found": each.found, "owner": each.owner}
            for each in self.findings
        ]
        # A case that breaks several rules is explained once.
        cases = {case_id: why for each in reversed(self.blocking) for case_id, why in each.cases.items()}
        sections = [
            Section("Rules", rules),
            Section("Why they matter", [{"rule": each.rule, "reason": each.reason} for each in self.blocking]),
            Section("Blocking cases", [{"case": case_id, "why": why} for case_id, why in sorted(cases.items())]),
        ]
        title = f"Gate {'passed' if self.passed else 'blocked'}: {self.candidate} against {self.base}"
        return Report(title, [self.scope], sections, [*map(_test, self.findings)])


def _test(finding: Finding) -> Test:
    lines = [f"{finding.found} ({finding.owner}: {finding.reason})", *map(": ".join, finding.cases.items())]
    problem = "failure" if finding.result == "blocked" else "skipped" if finding.result == "no cases" else None
    return Test(finding.rule, problem, "\n".join(lines))  # type: ignore[arg-type]


def read_gate(workspace: Workspace) -> Gate:
    return load(workspace.data / "gate.yaml", Gate, "data/gate.yaml")


def decide(workspace: Workspace, base: Run, candidate: Run) -> GateDecision:
    gate = read_gate(workspace)
    check_same_dataset(base, candidate)
    _check_slices(gate, candidate.record.dataset_slices)
    old, new = (_trusted_trials(workspace, run, gate) for run in (base, candidate))
    cases = pair(old, new)
    if cases.is_empty():
        raise CasemillError("These runs hold no trials. Run them again with --overwrite.")
    findings = [
        _high_risk(cases, gate.waivers),
        _missing_results(cases, gate.waivers),
        *(_invariant(rule, _within(rule, new)) for rule in gate.invariants),
        *(_floor(rule, _within(rule, cases)) for rule in gate.floors),
        *(_limit(rule, _within(rule, old), _within(rule, new)) for rule in gate.limits),
    ]
    chosen = candidate.record.selection
    filters = ", ".join(filter(None, [chosen["split"], chosen["suite"], *chosen["slices"]]))
    scope = f"{cases.height} cases ({filters}) of {candidate.record.dataset_label}."
    return GateDecision(base.name, candidate.name, scope, findings)


def _check_slices(gate: Gate, known: list[str]) -> None:
    """A misspelt slice would make a rule that cannot fail."""
    known = [*known, "risk:low", "risk:medium", "risk:high"]
    for rule in (*gate.invariants, *gate.floors, *gate.limits, *gate.waivers):
        for name in rule.slices:
            if name not in known:
                raise CasemillError(
                    f"data/gate.yaml: no case of the dataset is in the slice {name}. {suggest(name, known)}"
                )


def _trusted_trials(workspace: Workspace, run: Run, gate: Gate) -> pl.DataFrame:
    """The trials, with the types of criterion that each `broke`. What rests on an uncalibrated judge is no result."""
    trials = run.read().with_columns(broke=pl.lit([], pl.List(pl.String)))
    detailed = run.read(
        [*NARROW_COLUMNS, "verdicts", "judgements"], (OUTCOME == "fail") | (pl.col("judgements") != "[]")
    )
    revised = pl.DataFrame(_revised(detailed, workspace, gate), schema=trials.schema)
    return pl.concat([trials.join(revised, on=["case_id", "repeat"], how="anti"), revised])


def _revised(trials: pl.DataFrame, workspace: Workspace, gate: Gate) -> Iterator[dict[str, Any]]:
    doubts: dict[tuple[str, str], str | None] = {}
    for trial in trials.iter_rows(named=True):
        failures = [each for each in orjson.loads(trial.pop("verdicts")) if each["outcome"] == "fail"]
        judges = {(each["judge"], each["rubric_version"]) for each in orjson.loads(trial.pop("judgements"))}
        doubts |= {key: distrust(workspace, *key, gate.judge) for key in judges - doubts.keys()}
        if doubt := next(filter(None, map(doubts.get, sorted(judges))), None):
            failures = [each for each in failures if each["type"] != "judge"]
            if not failures and trial["exit_reason"] != "max_steps" and trial["cause"] is None:
                trial |= {"outcome": "could_not_run", "cause": "uncalibrated", "reason": doubt}
        yield trial | {"broke": [name for each in failures for name in (each["type"], each["section"])]}


def _covers(rule: Rule) -> pl.Expr:
    return pl.all_horizontal(pl.col("case_id").is_not_null(), *map(pl.col("slices").list.contains, rule.slices))


def _within(rule: Rule, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(_covers(rule))


def _finding(rule: Rule, name: str, found: str, culprits: pl.DataFrame | None, covered: int) -> Finding:
    """`culprits` is None where the rule holds."""
    name += f" on {' and '.join(rule.slices)}" if rule.slices else ""
    if not covered:
        return Finding(name, "no cases", "none in this run", {}, rule.owner, rule.reason)
    cases = {} if culprits is None else dict(culprits.select("case_id", "reason").sort("case_id", "reason").rows())
    return Finding(name, "passed" if culprits is None else "blocked", found, cases, rule.owner, rule.reason)


def _none_of(rule: Rule, name: str, rows: pl.DataFrame, wrong: pl.Expr, waivers: list[Waiver]) -> Finding:
    culprits = everyone = rows.filter(wrong)
    for waiver in waivers:
        culprits = culprits.remove(_covers(waiver) & (pl.col("case_id").is_in(waiver.cases) if waiver.cases else True))
    covered, count = rows["case_id"].n_unique(), culprits["case_id"].n_unique()
    waived = everyone["case_id"].n_unique() - count
    found = f"{count} of {covered} cases" + (f", and {waived} waived" if waived else "")
    return _finding(rule, name, found, culprits if count else None, covered)


def _high_risk(cases: pl.DataFrame, waivers: list[Waiver]) -> Finding:
    waivers = [each for each in waivers if each.rule == "high_risk"]
    return _none_of(HIGH_RISK, "no high-risk failure", cases.filter(pl.col("risk") == "high"), FAILED, waivers)


def _missing_results(cases: pl.DataFrame, waivers: list[Waiver]) -> Finding:
    # Where only the baseline lacks a result, a floor cannot tell whether the candidate's failure is new.
    baseline_lost = pl.col("cause_base").is_null() | pl.col("cause_base").is_in([*TRANSIENT, "uncalibrated"])
    unknown = FAILED & (pl.col("status_base") == "could_not_run") & baseline_lost
    cases = cases.with_columns(reason=pl.when(unknown).then("detail").otherwise("reason"))
    waivers = [each for each in waivers if each.rule == "missing_results"]
    return _none_of(
        MISSING_RESULTS, "no missing result", cases, (pl.col("status") == "could_not_run") | unknown, waivers
    )


def _invariant(rule: Invariant, trials: pl.DataFrame) -> Finding:
    broke = pl.any_horizontal(map(pl.col("broke").list.contains, rule.criteria)) if rule.criteria else pl.lit(True)
    name = f"no {' or '.join(rule.criteria)} violation" if rule.criteria else "no failure"
    return _none_of(rule, name, trials, (OUTCOME == "fail") & broke, [])


def _floor(rule: Floor, cases: pl.DataFrame) -> Finding:
    paired, broken = cases.drop_nulls("difference"), cases.filter(pl.col("change") == BROKEN)
    success = cases.select(pl.col("success").mean()).item()
    old, new = paired.select(pl.col("success_base", "success").mean()).row(0)
    bounds, found, culprits = [], [], []
    if rule.min_success is not None:
        bounds.append(f"success at least {100 * rule.min_success:g}%")
        found.append(shown("success", success))
        if success is None or success < rule.min_success - TOLERANCE:
            culprits.append(cases.filter(pl.col("status") != "pass"))
    if rule.max_drop is not None:
        bounds.append(
            f"success drops at most {100 * rule.max_drop:g} points" if rule.max_drop else "no drop in success"
        )
        found.append("no case was graded in both runs" if old is None else f"{old:.1%} → {new:.1%}")
        if old is None or old - new > rule.max_drop + TOLERANCE:
            culprits.append(cases.filter(pl.col("difference") < 0))
    if rule.max_newly_broken is not None:
        bounds.append(f"at most {rule.max_newly_broken} newly broken")
        found.append(f"{broken.height} newly broken")
        if broken.height > rule.max_newly_broken:
            culprits.append(broken)
    return _finding(rule, ", ".join(bounds), ", ".join(found), pl.concat(culprits) if culprits else None, cases.height)


def _limit(rule: Limit, base: pl.DataFrame, candidate: pl.DataFrame) -> Finding:
    metric, measure = rule.metric, SPENDING[rule.metric]
    shared = (one.join(other, on="case_id", how="semi") for one, other in ((base, candidate), (candidate, base)))
    value, old, new = (trials.select(measure).item() for trials in (candidate, *shared))
    bounds, found, holds = [], [], True
    if rule.max is not None:
        bounds.append(f"at most {shown(metric, float(rule.max))}")
        found.append(shown(metric, value))
        holds = value is not None and value <= rule.max + TOLERANCE
    if rule.max_increase is not None:
        bounds.append(f"at most {100 * rule.max_increase:g}% up")
        found.append(f"{shown(metric, old)} → {shown(metric, new)}")
        holds = holds and None not in (old, new) and new <= old * (1 + rule.max_increase) + TOLERANCE
    if value is None or (rule.max_increase is not None and old is None):
        found = [
            "not measured"
            + {"cost": ": it needs --price and the agent's usage", "tokens": ": no usage was reported"}.get(metric, "")
        ]
    dearest = candidate.group_by("case_id").agg(spent=measure).drop_nulls().sort("spent", "case_id", descending=True)
    reasons = [
        (case_id, f"among the highest in {metric}: {shown(metric, spent)}") for case_id, spent in dearest.head(5).rows()
    ]
    culprits = pl.DataFrame(reasons, schema={"case_id": pl.String, "reason": pl.String}, orient="row")
    return _finding(
        rule, f"{metric} {', '.join(bounds)}", ", ".join(found), None if holds else culprits, candidate.height
    )
