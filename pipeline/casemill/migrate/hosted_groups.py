"""The objects of hosted exports, sorted to their evals, and parted into authored rows and production logs."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from casemill.migrate.hosted_files import Export, inside, listed
from casemill.migrate.old_eval import Json, Row
from casemill.store.canonical import fingerprint

_LOG_TYPES = ("logs", "stored_completions", "responses")


@dataclass
class Group:
    eval_id: str
    path: Path
    definition: Json = field(default_factory=dict)
    runs: dict[str, Row] = field(default_factory=dict)  # oldest first
    items: list[Row] = field(default_factory=list)
    uploads: list[Row] = field(default_factory=list)

    @property
    def graders(self) -> list[Json]:
        return listed(self.definition.get("testing_criteria"))

    @cached_property
    def entries(self) -> list[Row]:
        """Every saved copy of a row, the ungraded ones first."""
        inline = [
            run._replace(sample=entry | {"run_id": run_id})
            for run_id, run in self.runs.items()
            for entry in listed(source_of(run.sample).get("content"))
        ]
        order = {run_id: place for place, run_id in enumerate(self.runs)}
        graded = sorted(self.items, key=lambda row: (order.get(str(row.sample.get("run_id")), 0), _index(row.sample)))
        return [*self.uploads, *inline, *graded]

    @cached_property
    def logged(self) -> set[str]:
        """The keys of the rows that were drawn from production logs."""
        return {row_key(row.sample) for row in self.entries if self._is_logged(row.sample)}

    def _is_logged(self, entry: Json) -> bool:
        if inside(self.definition, "data_source_config").get("type") in _LOG_TYPES:
            return True
        if run := self.runs.get(str(entry.get("run_id"))):
            return source_of(run.sample).get("type") in _LOG_TYPES
        # With no run to ask, a row that holds a whole exchange is taken for a stored completion.
        item = item_of(entry)
        exchange = bool(listed(item.get("input")) and listed(item.get("output")))
        from_logs = any(source_of(run.sample).get("type") in _LOG_TYPES for run in self.runs.values())
        return exchange and (from_logs or not self.runs)


def source_of(run: Json) -> Json:
    return inside(run, "data_source", "source")


def item_of(entry: Json) -> Json:
    return inside(entry, "datasource_item") or inside(entry, "item")


def row_key(entry: Json) -> str:
    """A row's index is local to its run, so rows are matched by content."""
    return fingerprint(item_of(entry))


def grades_of(entry: Json, names: list[str]) -> dict[str, bool]:
    """The API calls a grader `<name>-<uuid>`."""
    grades = {str(each.get("name")): each.get("passed") for each in listed(entry.get("results"))}
    return {
        max(
            (name for name in names if graded == name or graded.startswith(f"{name}-")), key=len, default=graded
        ): passed
        for graded, passed in (grades | inside(entry, "passes")).items()
        if isinstance(passed, bool)
    }


def groups(export: Export) -> list[Group]:
    """Objects whose eval was not saved form a group of their own."""
    found = {eval_id: Group(eval_id, row.path, row.sample) for eval_id, row in export.evals.items()}
    defined = list(found.values())

    def group(row: Row, eval_id: object, fitting: list[Group]) -> Group:
        name = str(eval_id or (fitting[0].eval_id if len(fitting) == 1 else row.path.stem))
        return found.setdefault(name, Group(name, row.path))

    owners: dict[str, str] = {}
    for run_id, run in sorted(export.runs.items(), key=lambda pair: (str(pair[1].sample.get("created_at")), pair[0])):
        owner = group(run, run.sample.get("eval_id"), defined)
        owner.runs[run_id] = run
        owners |= dict.fromkeys(filter(None, (run_id, str(source_of(run.sample).get("id", "")))), owner.eval_id)
    for row in export.items:
        eval_id = row.sample.get("eval_id") or owners.get(str(row.sample.get("run_id")))
        group(row, eval_id, [] if eval_id else [each for each in defined if _graded_by(row, each)]).items.append(row)
    for row in export.uploads:
        eval_id = row.sample.get("eval_id") or owners.get(row.sample["file_id"])
        group(row, eval_id, [] if eval_id else [each for each in defined if _has_schema(row, each)]).uploads.append(row)
    for eval_id, (path, _) in export.moved.items():
        found.setdefault(eval_id, Group(eval_id, path))
    return list(found.values())


def _index(entry: Json) -> int:
    index = entry.get("datasource_item_id", entry.get("data_source_idx"))
    return index if isinstance(index, int) else 0


def _graded_by(row: Row, group: Group) -> bool:
    names = [str(grader.get("name")) for grader in group.graders]
    graded = grades_of(row.sample, names).keys()
    return graded <= set(names) if graded else _has_schema(row, group)


def _has_schema(row: Row, group: Group) -> bool:
    config = inside(group.definition, "data_source_config")
    schemas = (
        inside(config, "item_schema"),
        *(inside(config, key, "properties", "item") for key in ("schema", "schema_")),
    )
    wanted = {str(key) for schema in schemas for key in schema.get("required") or inside(schema, "properties")}
    return bool(wanted) and wanted <= item_of(row.sample).keys()
