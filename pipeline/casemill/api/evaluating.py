"""Run agents, compare and gate."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casemill.api.base import Opened
from casemill.store.errors import CasemillError

if TYPE_CHECKING:
    from casemill.evaluate.calibration import Calibration
    from casemill.evaluate.compare import Comparison
    from casemill.evaluate.estimate import Estimate
    from casemill.evaluate.gate import GateDecision
    from casemill.evaluate.runs import Run
    from casemill.evaluate.summary import Summary
    from casemill.evaluate.turn import Turn

File = str | PathLike[str]


class Evaluating(Opened):
    def run(
        self,
        name: str,
        agent: "str | Callable[[Turn], Any] | None" = None,
        *,
        resume: bool = False,
        overwrite: bool = False,
        announce: Callable[[str], object] = lambda _: None,
        **options: Any,
    ) -> "Summary":
        """Run an agent on the dataset. `options` are the fields of `casemill_schemas.runs.RunOptions`.

        `announce` is told what the run is likely to spend, before it does.
        """
        from casemill.evaluate.harness import execute
        from casemill.evaluate.plan import make_plan
        from casemill.evaluate.summary import Summary

        plan = make_plan(self._workspace, name, agent, options)
        return Summary.of(execute(self._workspace, plan, resume=resume, overwrite=overwrite, announce=announce))

    def estimate(self, agent: "str | Callable[[Turn], Any] | None" = None, **options: Any) -> "Estimate":
        """The tokens and cost that `run` is likely to spend with these options. Nothing is sent."""
        from casemill.evaluate.estimate import estimate
        from casemill.evaluate.plan import make_plan

        return estimate(make_plan(self._workspace, "estimate", agent, options))

    def results(self, run: str | None = None) -> list[dict[str, Any]]:
        """The measures of each slice of `run` or, without it, of each finished run."""
        from casemill.evaluate.metrics import slice_measures
        from casemill.evaluate.runs import finished_runs
        from casemill.evaluate.summary import Summary

        if run is not None:
            return slice_measures(self._run(run).read())
        return [summary.as_row() for summary in map(Summary.of, finished_runs(self._workspace)) if summary.overall]

    def replay(self, run: str, case_id: str, repeat: int | None = None) -> dict[str, Any]:
        """A trial's row with its JSON parsed. Without `repeat`, the first that did not pass."""
        return self._run(run).trial(case_id, repeat)

    def fixtures(self, run: str) -> str:
        """YAML that drafts a fixture for each call that nothing answered."""
        from casemill.evaluate.summary import drafted_fixtures

        return drafted_fixtures(self._run(run))

    def compare(self, base: str, candidate: str) -> "Comparison":
        """Two runs on one dataset, paired by case."""
        from casemill.evaluate.compare import compare

        return compare(self._run(base), self._run(candidate))

    def gate(self, base: str, candidate: str) -> "GateDecision":
        """The candidate against `data/gate.yaml`. Check its `passed`: a blocked gate raises nothing."""
        from casemill.evaluate.gate import decide

        return decide(self._workspace, self._run(base), self._run(candidate))

    def spot_check(self, run: str, out: File, *, size: int = 40, seed: int = 0, judged: bool = False) -> int:
        """Write a sheet of passed and failed trials to review, and say how many. `judged` makes one for `calibrate`."""
        from casemill.evaluate.spot_check import write_sheet

        return write_sheet(self._run(run), Path(out), size, seed, judged)

    def spot_check_findings(self, *sheets: File) -> list[dict[str, Any]]:
        """What reviewers found, from their filled sheets."""
        from casemill.evaluate.spot_check import findings

        return findings(self._workspace, [*map(Path, sheets)])

    def calibrate(
        self, *sheets: File, migrated: bool = False, evals: Sequence[str] = (), **judge: Any
    ) -> "Calibration":
        """Measure a judge on two reviewers' sheets or on migrated labels. `judge` holds `JudgeOptions`."""
        from casemill.evaluate import labels
        from casemill.evaluate.calibration import calibrate
        from casemill.evaluate.gate import read_gate
        from casemill.evaluate.plan import parse_options
        from casemill.store.lock import locked
        from casemill_schemas.runs import JudgeOptions

        if bool(sheets) == (migrated or bool(evals)):
            raise CasemillError("Give two filled sheets from `casemill spot-check --judged`, or else --migrated.")
        workspace = self._workspace
        options, trust = parse_options(JudgeOptions, judge), read_gate(workspace).judge
        items = (
            labels.from_sheets(workspace, [*map(Path, sheets)], options)
            if sheets
            else labels.from_meta_evals(workspace, evals, options)
        )
        with locked(workspace):
            return calibrate(workspace, items, trust)

    def to_inbox(self, run: str, case_id: str, repeat: int | None = None) -> Path:
        """Write a failed trial into the inbox. The file's stem is the new incident's id."""
        from casemill.evaluate.incident import send_to_inbox
        from casemill.store.lock import locked

        with locked(self._workspace):
            return send_to_inbox(self._workspace, self._run(run), case_id, repeat)

    def traces(self, run: str, *, out: File | None = None, send: str | None = None) -> int:
        """Write a run's traces as OTLP JSON, or send them to a collector's URL, and say how many."""
        from casemill.evaluate.otlp import send_traces, write_traces

        if (out is None) == (send is None):
            raise CasemillError("Give either --out FILE or --send URL.")
        return send_traces(self._run(run), str(send)) if out is None else write_traces(self._run(run), Path(out))

    def _run(self, name: str) -> "Run":
        from casemill.evaluate.runs import Run

        return Run.finished(self._workspace, name)
