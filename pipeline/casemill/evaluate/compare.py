"""A candidate against a baseline."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from casemill.evaluate.metrics import (
    ALL,
    CONDUCT,
    SPENDING,
    by_slice,
    effective_units,
    in_slice_order,
    shown,
    slice_measures,
)
from casemill.evaluate.pairing import BROKEN, CHANGES, FIXED, NOT_COMPARED, check_same_dataset, pair
from casemill.evaluate.report import Report, Section, Test, some
from casemill.evaluate.runs import Run
from casemill.evaluate.statistics import difference_interval, sign_test
from casemill.store.errors import CasemillError
from casemill_schemas.runs import RunRecord

SIGNIFICANCE = 0.05
MOST_SLICES = 8
MEASURES = ("success", *CONDUCT, "consistency", *SPENDING, "could_not_run", "failures_by_layer")
CASE_COLUMNS = ("case_id", "change", "risk", "status_base", "status", "detail")
_PAIRED_COLUMNS = ("group_id", "slices", "success", "success_base", "difference")


@dataclass(frozen=True)
class Comparison:
    base: RunRecord
    candidate: RunRecord
    cases: list[dict[str, Any]]
    """Every case of either run. Its `change` names its list, and is None where nothing changed."""
    slices: list[dict[str, Any]]
    """Counts, the difference with its interval, and the p-value; `all` comes first."""
    measures: list[dict[str, Any]]
    hypothesis: list[dict[str, Any]]
    warnings: list[str]

    def changed(self, change: str) -> list[str]:
        """The case ids on one list, such as `fixed` or `newly broken`."""
        return [case["case_id"] for case in self.cases if case["change"] == change]

    def report(self, *, every_slice: bool = False) -> Report:
        changed = ", ".join(_changes(self.base.system, self.candidate.system)) or "nothing that casemill can see"
        notes = [
            f"Both ran on {self.candidate.dataset_label}. Changed: {changed}.",
            ", ".join(f"{len(self.changed(change))} {change}" for change in CHANGES) + ".",
            *(f"Warning: {warning}" for warning in self.warnings),
        ]
        slices = self.slices if every_slice else self._notable_slices()
        sections = [
            *(Section(change.capitalize(), self._listed(change)) for change in CHANGES),
            Section("Measures", self.measures),
            Section(
                "Task success by slice" + ("" if every_slice else ", where it moved most"), [*map(_slice_row, slices)]
            ),
            Section(f"Hypothesis: {self.candidate.hypothesis or 'as stated'}", self.hypothesis),
        ]
        return Report(f"{self.candidate.name} against {self.base.name}", notes, sections, [*map(_test, self.cases)])

    def _notable_slices(self) -> list[dict[str, Any]]:
        moved = [row for row in self.slices if row["better"] or row["worse"]]
        moved.sort(key=lambda row: (round(row["p_value"], 9), -abs(row["difference"])))
        notable = {ALL, *(row.get("slice") for row in (*self.hypothesis, *moved[:MOST_SLICES]))}
        return [row for row in self.slices if row["slice"] in notable]

    def _listed(self, change: str) -> list[dict[str, Any]]:
        rows = [case for case in self.cases if case["change"] == change]
        rows.sort(key=lambda case: case["risk"] != "high")
        return [{"case": case["case_id"], "risk": case["risk"], "detail": case["detail"]} for case in rows]


def compare(base: Run, candidate: Run) -> Comparison:
    check_same_dataset(base, candidate)
    old, new = base.read(), candidate.read()
    shared = (one.drop("slices").join(other, on="case_id", how="semi") for one, other in ((old, new), (new, old)))
    before, after = (slice_measures(trials, only_all=True) for trials in shared)
    if not before:
        raise CasemillError(f"{base.name} and {candidate.name} have no case in common. Run both with the same filters.")
    cases = pair(old, new).select(*CASE_COLUMNS, "reason", *_PAIRED_COLUMNS)
    slices = _slice_statistics(cases)
    measures = [
        {
            "measure": name.replace("_", " "),
            "baseline": shown(name, before[0][name]),
            "candidate": shown(name, after[0][name]),
        }
        for name in MEASURES
        if before[0][name] not in (None, {}) or after[0][name] not in (None, {})
    ]
    return Comparison(
        base.record,
        candidate.record,
        cases.select(*CASE_COLUMNS, "reason").to_dicts(),
        slices,
        measures,
        _check_hypothesis(candidate.record, slices, cases),
        _warnings(base.record, candidate.record, cases),
    )


def _slice_statistics(cases: pl.DataFrame) -> list[dict[str, Any]]:
    """Over the cases that both runs graded. Near-duplicates rise and fall together, so their group is the unit."""
    paired = cases.drop_nulls("difference").select("group_id", "slices", "success", "success_base", "change")
    parts = (
        part.group_by("slice", "group_id").agg(
            pl.col("success", "success_base").mean(),
            size=pl.len(),
            fixed=(pl.col("change") == FIXED).sum(),
            newly_broken=(pl.col("change") == BROKEN).sum(),
        )
        for part in by_slice(paired)
    )
    size, difference = pl.col("size"), (pl.col("success") - pl.col("success_base")).round(12)

    def mean(value: pl.Expr) -> pl.Expr:
        return (value * size).sum() / size.sum()

    rows = in_slice_order(
        groups.group_by("slice").agg(
            cases=size.sum(),
            groups=pl.len(),
            baseline=mean(pl.col("success_base")),
            candidate=mean(pl.col("success")),
            fixed=pl.col("fixed").sum(),
            newly_broken=pl.col("newly_broken").sum(),
            better=(difference > 0).sum(),
            worse=(difference < 0).sum(),
            difference=mean(difference).round(9),
            square=mean(difference**2),
            units=effective_units(size),
        )
        for groups in parts
    )
    for row in rows:
        row["low"], row["high"] = difference_interval(row["difference"], row.pop("square"), row.pop("units"))
        row["p_value"] = sign_test(row["better"], row["worse"])
    return rows


def _slice_row(row: dict[str, Any]) -> dict[str, Any]:
    difference, low, high = (f"{100 * row[name]:+.1f}" for name in ("difference", "low", "high"))
    return {
        **{name: row[name] for name in ("slice", "cases", "groups")},
        **{name: shown("success", row[name]) for name in ("baseline", "candidate")},
        "fixed": row["fixed"],
        "broken": row["newly_broken"],
        "points (95% interval)": f"{difference} ({low} to {high})",
        "p": f"{row['p_value']:.2g}",
    }


def _check_hypothesis(record: RunRecord, slices: list[dict[str, Any]], cases: pl.DataFrame) -> list[dict[str, Any]]:
    by_name = {row["slice"]: row for row in slices}
    rows = [
        {"slice": name, "expected": expected, "found": _finding(by_name.get(name), expected == "should help")}
        for expected, names in (("should help", record.should_help), ("might hurt", record.might_hurt))
        for name in names
    ]
    if rows:
        broken = cases.filter(pl.col("change") == BROKEN).select("case_id", "slices").rows()
        unforeseen = [case_id for case_id, names in broken if not set(names) & set(record.might_hurt)]
        found = f"unforeseen harm: {some(unforeseen)}" if unforeseen else "no case broke"
        rows.append({"slice": "elsewhere", "expected": "no harm", "found": found})
    return rows or ([{"found": "not checked: state --should-help or --might-hurt"}] if record.hypothesis else [])


def _finding(row: dict[str, Any] | None, should_help: bool) -> str:
    if row is None:
        return "not tested: no case of it was graded in both runs"
    balance = row["better"] - row["worse"]
    moved = "helped" if balance > 0 else "hurt" if balance < 0 else "no net change"
    if balance and row["p_value"] >= SIGNIFICANCE:
        moved += ", but within chance"
    elif should_help:
        moved = f"{'confirmed' if balance > 0 else 'not confirmed'}: {moved}"
    return f"{moved} ({row['better']} group(s) better, {row['worse']} worse, p = {row['p_value']:.2g})"


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [name.replace("_", " ") for name in new if old.get(name) != new[name]]


def _warnings(base: RunRecord, candidate: RunRecord, cases: pl.DataFrame) -> list[str]:
    warnings = []
    if len(changed := _changes(base.system, candidate.system)) > 1:
        warnings.append(f"{len(changed)} parts changed at once ({', '.join(changed)}), so the cause is unclear.")
    repeats = [{"repeats": record.selection["repeats"]} for record in (base, candidate)]
    if changed := _changes(base.conditions | repeats[0], candidate.conditions | repeats[1]):
        warnings.append(f"the runs were made under different conditions ({', '.join(changed)}).")
    if missing := (cases["change"] == NOT_COMPARED).sum():
        warnings.append(f"{missing} case(s) lack a result in one of the runs.")
    return warnings


def _test(case: dict[str, Any]) -> Test:
    if case["status"] == "fail":
        return Test(
            case["case_id"], "failure", f"{BROKEN if case['change'] == BROKEN else 'failing'}: {case['reason']}"
        )
    return Test(case["case_id"], "error" if case["status"] == "could_not_run" else None, case["reason"])
