"""What became of each old eval: the `migration` table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import polars as pl

from casemill.migrate.old_eval import Json, OldEval
from casemill.migrate.triage import REASONS

FIDELITIES = ("exact", "approximate", "not_carried")
WEAKNESSES = {
    "empty": "an empty ideal passes any reply",
    "number": "a number also accepts a longer one, as 1 accepts 100",
    "short": "an ideal of one or two characters also accepts other words, as No accepts Not sure",
    "fragment": "FuzzyMatch passes any fragment of the ideal, such as one letter",
    "any_json": "JsonValidator passes any JSON, such as 42",
    "impossible": "no real answer can pass",
}
_KINDS = ("reject", "hold", "triage", "weakness")


class Tally:
    """Counts rows chunk by chunk, so that none has to be kept."""

    def __init__(self) -> None:
        self._totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._reasons: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, rows: pl.DataFrame) -> None:
        marks = {name: pl.col("success_criteria").str.count_matches(f'"fidelity":"{name}"') for name in FIDELITIES}
        groups = rows.select("eval", *_KINDS, **marks).group_by("eval", *_KINDS).agg(pl.all().sum(), rows=pl.len())
        for group in groups.iter_rows(named=True):
            name, count = group["eval"], group["rows"]
            self._totals[name]["rows"] += count
            for kind in ("reject",) if group["reject"] else _KINDS:
                self._reasons[name, kind].update({group[kind]: count} if group[kind] else {})
            self._totals[name].update({} if group["reject"] else {mark: group[mark] for mark in FIDELITIES})

    def add_replay(self, comparisons: list[Json]) -> None:
        for each in comparisons:
            if each["replayed"] is not None:
                self._totals[each["eval"]].update(replayed=1, agreed=int(each["replayed"] == each["recorded"]))

    def outcomes(self, evals: list[OldEval], relative: Callable[[Path], str]) -> Iterator[Json]:
        for old in evals:
            totals = self._totals[old.name]
            rejected, held, tasks, weak = (self._reasons[old.name, kind] for kind in _KINDS)
            cases = totals["rows"] - rejected.total() - held.total()
            status = next(
                name
                for name, count in {
                    "migrated": cases,
                    "held": held,
                    "calibration": old.labels,
                    "inbox": old.logged_rows,
                    "not_migrated": True,
                }.items()
                if count
            )
            yield {name: totals[name] for name in ("rows", "replayed", "agreed", *FIDELITIES)} | {
                "eval": old.name,
                "class": old.kind,
                "cases": cases,
                "status": status,
                "reason": old.problem or _listed(rejected + held) or _why_no_rows(old, totals["rows"]),
                "held": held.total(),
                "rejected": rejected.total(),
                "labels": len(old.labels),
                "task_rows": tasks.total(),
                "triage": _listed(tasks, REASONS) or ("a failure can be seen in the text" if cases else None),
                "weak_rows": weak.total(),
                "weakness": _listed(weak, WEAKNESSES),
                "notes": list(dict.fromkeys(old.notes)),
                "aliases": sorted(old.aliases),
                "sets": old.sets,
                "description": old.description,
                "file": relative(old.path),
            }


def _why_no_rows(old: OldEval, rows: int) -> str | None:
    if old.logged_rows:
        return f"{old.logged_rows} row(s) were drawn from production logs, and went to the inbox"
    return None if rows else "missing data: it has no rows"


def _listed(counts: Counter[str], wording: Mapping[str, str] | None = None) -> str | None:
    commonest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    parts = [
        f"{wording[reason] if wording else reason} ({count} row{'s' * (count != 1)})" for reason, count in commonest
    ]
    return "; ".join(parts[:5] + ["…"] * (len(parts) > 5)) or None
