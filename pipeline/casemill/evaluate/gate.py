"""Whether a candidate may be released."""

from dataclasses import dataclass

import polars as pl

from casemill.evaluate.calibration import distrust
from casemill.evaluate.pairing import check_same_dataset, pair
from casemill.evaluate.report import Report, Section, Test
from casemill.evaluate.rules import Finding, check_rules
from casemill.evaluate.runs import NARROW_COLUMNS, Run
from casemill.store.documents import load
from casemill.store.errors import CasemillError, suggest
from casemill.store.workspace import Workspace
from casemill_schemas.gate import Gate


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
    chosen = candidate.record.selection
    filters = ", ".join(filter(None, [chosen["split"], chosen["suite"], *chosen["slices"]]))
    scope = f"{cases.height} cases ({filters}) of {candidate.record.dataset_label}."
    return GateDecision(base.name, candidate.name, scope, check_rules(gate, old, new, cases))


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
    trials = run.read([*NARROW_COLUMNS, "verdicts", "judgements"])
    doubt, field = pl.col("doubt"), pl.element().struct.field
    failures = _parsed("verdicts", "outcome", "type", "section").list.filter(field("outcome") == "fail")
    trusted = pl.when(doubt.is_null()).then(failures).otherwise(failures.list.filter(field("type") != "judge"))
    trials = trials.with_columns(doubt=_doubts(workspace, trials, gate)).with_columns(
        broke=trusted.list.eval(field("type").append(field("section")))
    )
    hangs_on_judge = (
        doubt.is_not_null()
        & (pl.col("broke").list.len() == 0)
        & pl.col("exit_reason").ne_missing("max_steps")
        & pl.col("cause").is_null()
    )
    no_result = {"outcome": pl.lit("could_not_run"), "cause": pl.lit("uncalibrated"), "reason": doubt}
    return trials.select(*NARROW_COLUMNS, "broke", "doubt").with_columns(
        pl.when(hangs_on_judge).then(value).otherwise(name).alias(name) for name, value in no_result.items()
    )


def _doubts(workspace: Workspace, trials: pl.DataFrame, gate: Gate) -> pl.Series:
    """For each trial, why one of its judges is not trusted, or null."""
    judges = trials.select(_parsed("judgements", "judge", "rubric_version")).with_row_index()
    judges = judges.explode("judgements").drop_nulls().unnest("judgements")
    doubts = pl.repeat(None, trials.height, dtype=pl.String, eager=True)
    for (judge, rubric), rows in sorted(judges.partition_by("judge", "rubric_version", as_dict=True).items())[::-1]:
        if doubt := distrust(workspace, judge, rubric, gate.judge):
            doubts.scatter(rows["index"], doubt)
    return doubts


def _parsed(column: str, *fields: str) -> pl.Expr:
    return pl.col(column).str.json_decode(pl.List(pl.Struct(dict.fromkeys(fields, pl.String))))
