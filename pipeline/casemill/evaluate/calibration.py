"""How far a judge can be trusted: first whether people agree, then whether the judge agrees with them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from casemill.evaluate.metrics import ALL
from casemill.evaluate.statistics import kappa
from casemill.store.errors import CasemillError
from casemill.store.files import write_json
from casemill.store.workspace import Workspace
from casemill_schemas.gate import Agreement, CalibrationRecord, JudgeTrust


class Labelled(NamedTuple):
    """One piece of work: whether the judge and each reviewer found that it passes."""

    judge: str
    model: str
    rubric_versions: Sequence[str]
    slices: Sequence[str]
    verdict: bool | None
    labels: Sequence[bool]  # two; or one, where a migrated label already is the consensus


class Calibration(NamedTuple):
    slices: list[dict[str, Any]]
    """The reviewers' agreement and the judge's confusion matrix; `all` comes first."""
    doubts: dict[str, str | None]
    """For each rubric version, why the gate will not count this judge, or None if it will."""


def _agreement(items: Sequence[Labelled]) -> Agreement:
    pairs = Counter((each.labels[0], each.labels[1]) for each in items if len(each.labels) > 1)
    agreed = [each for each in items if len(set(each.labels)) == 1]
    matrix = Counter((each.verdict, each.labels[0]) for each in agreed if each.verdict is not None)
    # A judge is not excused the labels on which it gave no verdict.
    strict = matrix + Counter((not each.labels[0], each.labels[0]) for each in agreed if each.verdict is None)
    return Agreement(
        reviewed_twice=pairs.total(),
        reviewers_agree=pairs[True, True] + pairs[False, False],
        reviewer_kappa=kappa(pairs),
        labels=len(agreed),
        true_pass=matrix[True, True],
        false_pass=matrix[True, False],
        false_fail=matrix[False, True],
        true_fail=matrix[False, False],
        no_verdict=len(agreed) - matrix.total(),
        judge_kappa=kappa(strict),
    )


def calibrate(workspace: Workspace, items: Sequence[Labelled], trust: JudgeTrust) -> Calibration:
    """Records the figures for each rubric version, and keeps those of the judge's other rubrics."""
    if len({each.judge for each in items}) > 1:
        models = ", ".join(sorted({each.model for each in items}))
        raise CasemillError(f"The endpoint answered with several models ({models}). Pin the judge to one.")
    judge, rubrics = items[0].judge, _grouped(items, lambda each: each.rubric_versions)
    record = _read(workspace, judge) or CalibrationRecord(model=items[0].model, rubrics={})
    record.rubrics |= {version: _agreement(members) for version, members in rubrics.items()}
    write_json(_path(workspace, judge), record.model_dump())
    slices = {ALL: items} | _grouped(items, lambda each: each.slices)
    return Calibration(
        [{"slice": name, **_agreement(members).model_dump()} for name, members in slices.items()],
        {version: distrust(workspace, judge, version, trust) for version in rubrics},
    )


def _grouped(items: Iterable[Labelled], names: Callable[[Labelled], Iterable[str]]) -> dict[str, Sequence[Labelled]]:
    groups = defaultdict(list)
    for item in items:
        for name in set(names(item)):
            groups[name].append(item)
    return dict(sorted(groups.items()))


def distrust(workspace: Workspace, judge: str, rubric_version: str, trust: JudgeTrust) -> str | None:
    """Why this judge's verdicts on this rubric cannot decide a gate. None when they can."""
    record = _read(workspace, judge)
    found = record.rubrics.get(rubric_version) if record else None
    if found is None:
        return f"the judge is not calibrated on the rubric version {rubric_version}; see `casemill calibrate`"
    if found.labels < trust.min_labels:
        return f"the judge is calibrated on {found.labels} agreed label(s), and the gate needs {trust.min_labels}"
    if found.reviewed_twice and (doubt := _too_low("the reviewers agree", found.reviewer_kappa, trust)):
        return doubt
    return _too_low("the judge agrees with the labels", found.judge_kappa, trust)


def _too_low(who: str, found: float | None, trust: JudgeTrust) -> str | None:
    if found is None:
        return "the calibration labels must hold both passes and failures"
    return f"{who} at kappa {found:.2f}, and the gate needs {trust.min_kappa:g}" if found < trust.min_kappa else None


def _path(workspace: Workspace, judge: str) -> Path:
    return workspace.data / "calibration" / f"{judge}.json"


def _read(workspace: Workspace, judge: str) -> CalibrationRecord | None:
    path = _path(workspace, judge)
    try:
        return CalibrationRecord.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise CasemillError(f"{workspace.relative(path)} is damaged. Delete it, and calibrate again.") from None
