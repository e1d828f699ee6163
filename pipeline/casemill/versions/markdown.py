"""A version's dataset card, and a diff for a pull request. Both leave out what was said in a conversation."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from casemill.store.spreadsheet import cell_text
from casemill.versions.diff import Diff, slice_sizes
from casemill_schemas.release import Release

MOST_ROWS = 200
_WIDEST_CELL = 200
_CONVERSATION_FIELDS = ("goal", "messages", "follow_ups", "available_tools", "seed_data", "fixtures")


def card(release: Release, cases: pl.LazyFrame, history: pl.DataFrame) -> str:
    facts = {
        "Cases": release.counts["cases"],
        "Digest": release.digest,
        "Released": f"{release.released_at} by {release.released_by}",
        "Reason": release.reason,
        "Parent": release.parent,
        "Reissue of": release.reissue_of,
        "Built with": f"casemill {release.casemill_version}, format {release.format_version}",
    }
    counts = [
        (name, value, count)
        for name in ("split", "suite", "kind")
        for value, count in sorted(release.counts[name].items())
    ]
    left_out = [("left out", name, release.counts[name]) for name in ("held", "duplicates")]
    explained = history.filter(pl.col("reason").is_not_null())
    changes = explained.group_by("change", "author", "reason").agg(
        cases=pl.len(), first=pl.col("case_id").sort().head(10).str.join(", ")
    )
    return _document(
        f"# Dataset {release.name}",
        "\n".join(f"- **{name}:** {_text(value)}" for name, value in facts.items() if value is not None),
        f"Rebuild it with `git checkout {release.name} && dvc repro --pull --force`.",
        "## Counts",
        _table(("by", "value", "cases"), [*counts, *left_out]),
        "## Sources",
        _frame(_sizes(cases, "source")),
        "## Reviewers",
        _frame(_sizes(cases.with_columns(reviewer=pl.col("reviewed_by").fill_null("none named")), "reviewer")),
        "## Changes",
        f"{_summary(release.changes)} since {release.parent or 'the start'}.",
        _frame(changes.sort("change", "first").rename({"first": "first ten"})),
        "## Slices",
        _frame(slice_sizes(cases, "cases")),
    )


def pull_request(diff: Diff) -> str:
    rows = []
    for row in diff.details(MOST_ROWS):
        if (row["field"] or "").startswith(_CONVERSATION_FIELDS):
            row |= {"field": re.split(r"\W", row["field"])[0], "before": "(not shown)", "after": "(not shown)"}
        rows.append(tuple(map(cell_text, row.values())))
    return _document(
        f"## Dataset changes from {diff.old} to {diff.new}",
        f"{_summary(diff.counts)}.",
        _table(("case", "change", "field", "before", "after", "author", "reason"), dict.fromkeys(rows)),
        _rest(diff.cases.height),
        "### By slice" * bool(diff.slices.height),
        _frame(diff.slices),
    )


def _summary(counts: dict[str, int]) -> str:
    return ", ".join(f"{counts[change]} {change}" for change in ("added", "changed", "retired"))


def _sizes(cases: pl.LazyFrame, column: str) -> pl.DataFrame:
    return cases.group_by(column).len("cases").sort("cases", column, descending=[True, False]).collect()


def _document(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _frame(frame: pl.DataFrame) -> str:
    return f"{_table(frame.columns, frame.head(MOST_ROWS).iter_rows())}\n\n{_rest(frame.height)}".strip()


def _rest(count: int) -> str:
    return f"{count - MOST_ROWS} more are not listed." if count > MOST_ROWS else ""


def _table(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    body = [map(_text, row) for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *body)) if body else ""


def _text(value: Any) -> str:
    text = " ".join(cell_text(value).split())
    text = text if len(text) <= _WIDEST_CELL else text[:_WIDEST_CELL] + "…"
    # An underscore inside a word marks nothing, and ids are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", text)
