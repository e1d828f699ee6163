"""The gate's rules, each to a finding."""

from typing import Literal, NamedTuple

import polars as pl

from casemill.evaluate.metrics import OUTCOME, SPENDING, shown
from casemill.evaluate.pairing import BROKEN
from casemill_schemas.gate import Floor, Gate, Invariant, Limit, Rule, Waiver

TOLERANCE = 1e-9
HIGH_RISK = Rule(owner="casemill", reason="One high-risk failure is too many, whatever the average.")
MISSING_RESULTS = Rule(owner="casemill", reason="A case with no result has not passed.")
FAILED = pl.col("status") == "fail"
_UNMEASURED = {"cost": "not measured: it needs --price and usage", "tokens": "not measured: no usage was reported"}


class Finding(NamedTuple):
    rule: str
    result: Literal["passed", "blocked", "no cases"]
    found: str
    cases: dict[str, str]  # those that break the rule, and why
    owner: str
    reason: str


def check_rules(gate: Gate, base: pl.DataFrame, candidate: pl.DataFrame, cases: pl.DataFrame) -> list[Finding]:
    """From each run's trials, and their pairs by case."""
    return [
        _high_risk(cases, gate.waivers),
        _missing_results(cases, gate.waivers),
        *(_invariant(rule, _within(rule, candidate)) for rule in gate.invariants),
        *(_floor(rule, _within(rule, cases)) for rule in gate.floors),
        *(_limit(rule, _within(rule, base), _within(rule, candidate)) for rule in gate.limits),
    ]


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
    # A baseline that strayed from the fixtures is the exception: no rerun would give it one.
    unknown = FAILED & (pl.col("status_base") == "could_not_run") & pl.col("cause_base").ne_missing("missing_fixture")
    why = pl.coalesce(
        "undecided", pl.when(pl.col("status") == "could_not_run").then("reason"), pl.when(unknown).then("detail")
    )
    waivers = [each for each in waivers if each.rule == "missing_results"]
    missing = pl.col("reason").is_not_null()
    return _none_of(MISSING_RESULTS, "no missing result", cases.with_columns(reason=why), missing, waivers)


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
        found = [_UNMEASURED.get(metric, "not measured")]
    dearest = candidate.group_by("case_id").agg(spent=measure).drop_nulls().sort("spent", "case_id", descending=True)
    reasons = [
        (case_id, f"among the highest in {metric}: {shown(metric, spent)}") for case_id, spent in dearest.head(5).rows()
    ]
    culprits = pl.DataFrame(reasons, schema={"case_id": pl.String, "reason": pl.String}, orient="row")
    return _finding(
        rule, f"{metric} {', '.join(bounds)}", ", ".join(found), None if holds else culprits, candidate.height
    )
