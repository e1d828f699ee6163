"""Saved files of the hosted Evals service: API objects, list pages, dashboard downloads and uploaded rows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from casemill.migrate.lines import read_objects
from casemill.migrate.old_eval import Json, Row

MOVED = "moved_to_inbox"


@dataclass
class Export:
    """What such files hold. The `sample` of each row is one object, whatever page or bundle it came in."""

    evals: dict[str, Row] = field(default_factory=dict)
    runs: dict[str, Row] = field(default_factory=dict)
    items: list[Row] = field(default_factory=list)  # graded outputs
    uploads: list[Row] = field(default_factory=list)  # each {"item"}, with `eval_id` or `file_id`
    last_pages: dict[str, bool] = field(default_factory=dict)  # by run: whether its final page was saved
    moved: dict[str, tuple[Path, int]] = field(default_factory=dict)  # by eval: how many rows went to the inbox
    files: set[Path] = field(default_factory=set)
    rejects: list[tuple[Path, int | None, str]] = field(default_factory=list)

    def read(self, path: Path) -> bool:
        """Whether the file is such a file."""
        strays: list[int | None] = []
        recognised = False
        for line, value in read_objects(path):
            if self._take(path, line, value):
                recognised = True
            elif isinstance(value, dict) and not recognised:
                return False
            else:
                strays.append(line)
        self.rejects += [(path, line, "it is no object of a hosted export") for line in strays if recognised]
        self.files.update([path] if recognised else [])
        return recognised

    def _take(self, path: Path, line: int | None, value: Any, parent: Json | None = None) -> bool:
        if not isinstance(value, dict):
            return False
        found = (parent or {}) | {key: each for key, each in value.items() if each is not None}
        row = Row(path, line, found)
        if isinstance(value.get("testing_criteria"), list):
            self.evals[str(found.setdefault("id", found.get("name") or path.stem))] = row
        elif isinstance(value.get("data_source"), dict):
            self.runs[str(found.setdefault("id", path.stem))] = row
        elif "datasource_item" in value or "data_source_idx" in value:
            self.items.append(row)
        elif isinstance(value.get("item"), dict):
            self.uploads.append(row._replace(sample={"file_id": path.stem} | found))
        elif isinstance(value.get("data"), list) and value.get("object", "list") == "list":
            return self._take_page(path, line, value)
        elif value.get("object") == MOVED and isinstance(value.get("rows"), int):
            self.moved[str(value.get("eval_id"))] = path, value["rows"]
        elif isinstance(value.get("eval"), dict):
            return self._take_bundle(path, value)
        else:
            return False
        return True

    def _take_page(self, path: Path, line: int | None, page: Json) -> bool:
        taken = [each for each in page["data"] if self._take(path, line, each)]
        if taken and (run := taken[-1].get("run_id")):
            self.last_pages[str(run)] = self.last_pages.get(str(run)) or not page.get("has_more")
        return bool(taken) or page.get("object") == "list"

    def _take_bundle(self, path: Path, bundle: Json) -> bool:
        """`{eval, rows, runs: [{run, output_items}]}`, as Langfuse's export script writes it."""
        if not self._take(path, None, bundle["eval"]):
            return False
        parent = {"eval_id": bundle["eval"].get("id") or bundle["eval"].get("name") or path.stem}
        for item in listed(bundle.get("rows")):
            self._take(path, None, item if item.keys() == {"item"} else {"item": item}, parent)
        for entry in listed(bundle.get("runs")):
            self._take(path, None, entry.get("run", entry), parent)
            for item in listed(entry.get("output_items")):
                self._take(path, None, item, parent)
        return True


def listed(value: Any) -> list[Json]:
    """The objects in a list. Saved files go beyond the SDK's types, so nothing is taken for granted."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def inside(value: Any, *keys: str) -> Json:
    """The object at the end of some keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
