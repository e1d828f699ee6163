"""What changed between two datasets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import orjson
import polars as pl

from casemill.store.releases import dataset_folder, find_release, released
from casemill.store.workspace import Workspace
from casemill.versions.history import count_changes, members, read_history
from casemill_schemas.case import JSON_FIELDS

CURRENT = "current"
DETAIL_COLUMNS = ("case_id", "change", "field", "before", "after", "author", "reason")
_CASES_AT_ONCE = 20_000


class Side(NamedTuple):
    name: str
    cases: pl.LazyFrame
    digests: pl.LazyFrame

    @classmethod
    def of(cls, workspace: Workspace, version: str | None) -> "Side":
        """A released version, or for None the current dataset."""
        cases = pl.scan_parquet(dataset_folder(workspace, version) / "cases.parquet", glob=False)
        if version is None:
            digests = pl.scan_parquet(workspace.built(workspace.table("freeze", "provenance")), glob=False)
        else:
            digests = members(workspace, version)
        return cls(version or CURRENT, cases, digests.select("case_id", "digest"))

    def emptied(self) -> "Side":
        return Side("nothing", self.cases.clear(), self.digests.clear())


@dataclass(frozen=True)
class Diff:
    before: Side
    after: Side
    cases: pl.DataFrame
    """case_id, change (added, changed or retired), fields, author and reason."""

    @property
    def old(self) -> str:
        return self.before.name

    @property
    def new(self) -> str:
        return self.after.name

    @property
    def counts(self) -> dict[str, int]:
        return count_changes(self.cases)

    @cached_property
    def slices(self) -> pl.DataFrame:
        """slice, before, after and change, for each slice whose size differs."""
        return (
            slice_sizes(self.before.cases, "before")
            .join(slice_sizes(self.after.cases, "after"), on="slice", how="full", coalesce=True)
            .fill_null(0)
            .with_columns(change=pl.col("after") - pl.col("before"))
            .filter(pl.col("change") != 0)
            .sort("slice")
        )

    def details(self, limit: int | None = None) -> Iterator[dict[str, Any]]:
        """A row of DETAIL_COLUMNS for each changed field and each added or retired case, of the first `limit` cases."""
        for part in self.cases[:limit].iter_slices(_CASES_AT_ONCE):
            changed = part.filter(change="changed")
            before, after = (_values(side, changed) for side in (self.before, self.after))
            for case_id, change, fields, author, reason in part.iter_rows():
                differences: list[tuple[str | None, Any, Any]] = [
                    each
                    for name in fields
                    for each in _differences(name, before[case_id].get(name), after[case_id].get(name))
                ]
                for difference in differences or [(None, None, None)]:
                    yield dict(zip(DETAIL_COLUMNS, (case_id, change, *difference, author, reason), strict=True))


def diff(workspace: Workspace, old: str, new: str | None) -> Diff:
    """With None for `new`, the changes that are not released yet."""
    before, after = Side.of(workspace, old), Side.of(workspace, new)
    first, last = sorted(find_release(workspace, name).number if name else float("inf") for name in (old, new))
    between = [read_history(workspace, each.name) for each in released(workspace) if first < each.number <= last]
    told = (
        pl.concat([read_history(workspace, old).clear(), *between])
        .filter(pl.col("change") != "unchanged")
        .group_by("case_id")
        .agg(pl.col("author", "reason").drop_nulls().unique(maintain_order=True).str.join("; ").replace("", None))
    )
    cases = changed_cases(before, after).join(told.collect(), on="case_id", how="left", maintain_order="left")
    return Diff(before, after, cases)


def since_last_release(workspace: Workspace) -> Diff | None:
    releases = released(workspace)
    return diff(workspace, releases[-1].name, None) if releases else None


def changed_cases(before: Side, after: Side) -> pl.DataFrame:
    """case_id, change and fields. Retired and changed cases come first, since they need a reader's attention."""
    change = (
        pl.when(pl.col("digest").is_null())
        .then(pl.lit("added"))
        .when(pl.col("digest_after").is_null())
        .then(pl.lit("retired"))
        .otherwise(pl.lit("changed"))
    )
    cases = (
        before.digests.join(after.digests, on="case_id", how="full", coalesce=True, suffix="_after")
        .filter(pl.col("digest").ne_missing(pl.col("digest_after")))
        .select("case_id", change=change)
        .collect()
    )
    return (
        cases.join(_changed_fields(before, after, cases.filter(change="changed")), on="case_id", how="left")
        .with_columns(pl.col("fields").fill_null([]))
        .sort("change", "case_id", descending=[True, False])
    )


def slice_sizes(cases: pl.LazyFrame, name: str) -> pl.DataFrame:
    sizes = cases.select(pl.col("slices").alias("slice")).explode("slice").group_by("slice").len(name)
    return sizes.cast({name: pl.Int64}).sort("slice").collect()


def _changed_fields(before: Side, after: Side, changed: pl.DataFrame) -> pl.DataFrame:
    if changed.is_empty():
        return pl.DataFrame(schema={"case_id": pl.String, "fields": pl.List(pl.String)})
    names = [name for name in before.cases.collect_schema() if name != "case_id"]
    old, new = (
        side.cases.filter(pl.col("case_id").is_in(changed["case_id"].implode())).select("case_id", pl.col(names).hash())
        for side in (before, after)
    )
    differing = [pl.when(pl.col(name) != pl.col(f"{name}_after")).then(pl.lit(name)) for name in names]
    joined = old.join(new, on="case_id", suffix="_after")
    return joined.select("case_id", fields=pl.concat_list(differing).list.drop_nulls()).collect()


def _values(side: Side, changed: pl.DataFrame) -> dict[str, dict[str, Any]]:
    names = changed["fields"].explode().drop_nulls().unique().to_list()
    rows = side.cases.select("case_id", *names).filter(pl.col("case_id").is_in(changed["case_id"].implode())).collect()
    return {
        row["case_id"]: {name: orjson.loads(row[name]) if name in JSON_FIELDS else row[name] for name in names}
        for row in rows.iter_rows(named=True)
    }


def _differences(path: str, before: Any, after: Any) -> Iterator[tuple[str, Any, Any]]:
    """The innermost parts that differ, so that one changed word is not lost in a long field."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from _differences(f"{path}.{key}", before.get(key), after.get(key))
    elif isinstance(before, list) and isinstance(after, list):
        gone, come = [each for each in before if each not in after], [each for each in after if each not in before]
        if len(before) == len(after) and all(isinstance(each, dict) for each in before):
            for index, pair in enumerate(zip(before, after, strict=True)):
                yield from _differences(f"{path}[{index}]", *pair)
        elif before != after:
            yield (path, gone, come) if gone or come else (path, before, after)
    elif before != after or type(before) is not type(after):
        yield path, before, after
