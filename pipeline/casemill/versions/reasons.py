"""Who changed or retired each released case, and why."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from casemill.dataset.authored import Ruled, decisions_in
from casemill.store.commits import ERASE_SUBJECT, PIN_SUBJECT
from casemill.store.errors import CasemillError
from casemill.store.files import visible_files
from casemill.store.gitlog import last_commits
from casemill.store.tables import read_table
from casemill.store.workspace import Workspace
from casemill.versions.diff import Side, changed_cases
from casemill.versions.history import HISTORY, members
from casemill.versions.pins import obtain
from casemill_schemas.release import Release
from casemill_schemas.review import Decision, Ruling

Credit = tuple[str, str]
"""An author and a reason."""

_SET_BY_RULES = {"slices", "group_id", "smoke", "origins"}
_MERGED_WITH_ORIGINS = {"behaviours", "risk", "suite"}
_CASES_NAMED = 20


@dataclass
class _Evidence:
    releaser: str
    ruled: Ruled
    decisions: dict[str, Decision]
    """The latest one on each incident that gives a reason and that the parent did not have."""
    merged_into: dict[str, str]
    commits_by_file: dict[str, Credit]
    commits_by_incident: dict[str, Credit]

    def credit(self, case: dict[str, Any]) -> Credit | None:
        name, fields = case["case_id"], set(case["fields"])
        retired = case["change"] == "retired"
        if retired and (ruling := self.ruled.retirement(name, case["eval"])):
            return ruling.reviewer, ruling.reason
        if decision := self.decisions.get(name):
            return decision.reviewer, decision.reason or ""
        if retired and name in self.merged_into:
            return self.releaser, f"by rule: merged into the equal case {self.merged_into[name]}"
        if not retired and fields <= _SET_BY_RULES | (_MERGED_WITH_ORIGINS if "origins" in fields else set()):
            return self.releaser, f"by rule: {', '.join(case['fields'])}"
        return self.commits_by_incident.get(name) or self.commits_by_file.get(case["file"])


def history_of(
    workspace: Workspace, pinned: Workspace, parent: Release | None, releaser: str, reason: str | None
) -> pl.DataFrame:
    """The new version's history. `pinned` holds its build, and `reason` stands in where nothing else gives one."""
    new = Side.of(pinned, None)
    current = (
        new.cases.select("case_id", "split", "reviewed_by")
        .join(new.digests, on="case_id")
        .join(read_table(pinned.table("validate", "candidates"), ["case_id", "file", "eval"]).lazy(), on="case_id")
        .collect()
    )
    changes = changed_cases(Side.of(workspace, parent.name) if parent else new.emptied(), new)
    cases = current.join(changes, on="case_id", how="left").with_columns(
        pl.col("change").fill_null("unchanged"),
        pl.col("fields").fill_null([]),
        author=pl.when(change="added").then("reviewed_by"),
        reason=pl.lit(None, pl.String),
    )
    if parent and (changes["change"] != "added").any():
        gone = changes.filter(change="retired").join(
            members(workspace, parent.name).select("case_id", "split", "file", "eval").collect(), on="case_id"
        )
        cases = pl.concat([cases, gone], how="diagonal")
        owed = cases.filter(pl.col("change").is_in(["changed", "retired"]))
        credits = _credits(owed, _evidence(workspace, pinned, parent, releaser), reason)
        _refuse_unexplained(
            owed.join(credits.filter(pl.col("reason").is_null()), on="case_id", how="semi"), pinned, parent
        )
        cases = cases.update(credits, on="case_id")
    return cases.select(HISTORY.names()).sort("case_id")


def _credits(owed: pl.DataFrame, evidence: _Evidence, reason: str | None) -> pl.DataFrame:
    cases = owed.select("case_id", "change", "fields", "file", "eval").iter_rows(named=True)
    rows = [(case["case_id"], *(evidence.credit(case) or (evidence.releaser, reason))) for case in cases]
    return pl.DataFrame(rows, dict.fromkeys(("case_id", "author", "reason"), pl.String), orient="row")


def _evidence(workspace: Workspace, pinned: Workspace, parent: Release, releaser: str) -> _Evidence:
    (name,) = (name for name in parent.inputs if name.startswith("authored-"))
    (snapshot,) = obtain(workspace, {workspace.archive / name: parent.inputs[name]}, pinned.root).values()
    earlier = Workspace(pinned.root / "parent")
    with zipfile.ZipFile(snapshot) as files:
        files.extractall(earlier.root)
    before, filed = list(_filed(earlier)), list(_filed(pinned))
    # A decision that was edited by hand and kept its reason does not explain the edit.
    known = {_signed(each) for _, each in before if isinstance(each, Decision)}
    fresh = [each for _, each in filed if isinstance(each, Decision) and each.reason and _signed(each) not in known]
    commits = last_commits(workspace.root, parent.first_name, ["data/cases", "data/legacy"])
    # An erase commits whatever was edited, and explains none of it.
    commits = {file: each for file, each in commits.items() if not each[1].startswith((PIN_SUBJECT, ERASE_SUBJECT))}
    return _Evidence(
        releaser,
        Ruled(each for _, each in filed if isinstance(each, Ruling)),
        {each.incident_id: each for each in sorted(fresh, key=lambda each: each.time or "")},
        dict(read_table(pinned.table("dedupe", "duplicates")).iter_rows()),
        commits,
        {
            each.incident_id: commits[file]
            for file, each in [*before, *filed]
            if isinstance(each, Decision) and file in commits
        },
    )


def _filed(workspace: Workspace) -> Iterator[tuple[str, Decision | Ruling]]:
    for path in visible_files(workspace.cases):
        name = workspace.relative(path)
        yield from ((name, each) for each in decisions_in(path, name))


def _signed(decision: Decision) -> tuple[str | None, ...]:
    return decision.incident_id, decision.reviewer, decision.time, decision.reason


def _refuse_unexplained(cases: pl.DataFrame, pinned: Workspace, parent: Release) -> None:
    if cases.is_empty():
        return
    named = cases.sort("case_id").head(_CASES_NAMED)
    holds = dict(
        read_table(pinned.table("freeze", "held"), ["case_id", "reason"])
        .join(named, on="case_id", how="semi")
        .iter_rows()
    )
    lines = []
    for name, fields in named.select("case_id", "fields").iter_rows():
        left = f"now held: {holds[name]}" if name in holds else "gone"
        lines.append(f"  {name}: {'changed in ' + ', '.join(fields) if fields else left}")
    more = [f"  and {cases.height - named.height} more"] * (cases.height > named.height)
    raise CasemillError(
        "\n".join(
            [
                f"Not released: {cases.height} case(s) of {parent.name} changed or left, and nothing says why.",
                *lines,
                *more,
                "Undo that, or record why: `casemill retire ID --reason TEXT`, a git commit of the edited case, or for "
                "all of them `casemill release NAME --reason TEXT`.",
            ]
        )
    )
