"""Finds the old evals among some files: registries, bare lists, hosted exports and run logs."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from yaml.constructor import SafeConstructor

from casemill.migrate import bare, registry, run_logs
from casemill.migrate.hosted import hosted_evals
from casemill.migrate.hosted_files import Export
from casemill.migrate.lines import is_lfs_pointer, read_objects
from casemill.migrate.old_eval import OldEval, Row
from casemill.migrate.plan import PLAN_FILE
from casemill.store.errors import CasemillError

SYSTEMS_UNDER_TEST = ("solvers", "completion_fns")


@dataclass
class Sources:
    folder: Path  # nothing outside it is read
    label: str  # what errors call it
    strict: bool = True  # whether a broken file outside a registry's own folders is an error
    evals: list[OldEval] = field(default_factory=list)
    used: set[Path] = field(default_factory=set)  # the files that they need, hosted exports apart
    unknown: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    export: Export = field(default_factory=Export)
    _registries: dict[Path, registry.Registry] = field(default_factory=dict)

    def read(self, paths: list[Path]) -> "Sources":
        paths = [path for path in paths if not set(path.relative_to(self.folder).parts) & set(SYSTEMS_UNDER_TEST)]
        for path in paths:
            try:
                if path.suffix.lower() in (".yaml", ".yml") and path != self.folder / PLAN_FILE:
                    self._read_yaml(path)
            except (yaml.YAMLError, ValueError) as error:
                self._fault(path, _yaml_fault(self._name(path), error))
        for found in self._registries.values():
            self.evals += found.read()
            self.used |= found.used
        data_folders = [root / "data" for root, found in self._registries.items() if found.evals]
        logs = []
        for path in paths:
            spare = path in self.used or any(map(path.is_relative_to, data_folders))
            if path.suffix.lower() in (".json", ".jsonl") and not spare and not self._read_json(path):
                logs.append(path)
        self.evals += hosted_evals(self.export)
        self._make_names_unique()
        for path in logs:
            if run_logs.attach(path, self.evals):
                self.used.add(path)
            else:
                self.unknown.append(path)
        return self

    def _read_yaml(self, path: Path) -> None:
        # Registries follow YAML 1.1, and a repeated key keeps its last value.
        documents = list(yaml.compose_all(path.read_bytes(), yaml.CSafeLoader))
        if any(map(bare.row_nodes, documents)):
            self._add_bare(path).rows = bare.read_yaml_rows(path, self._name(path))
            return
        root = registry.root_of(path)
        found = self._registries.setdefault(root, registry.Registry(root, self.folder.resolve()))
        contents = [entries for node in documents if (entries := SafeConstructor().construct_document(node))]
        for entries in contents:
            found.add(path, entries if isinstance(entries, dict) else {})
        if contents and path not in found.used:
            self.unknown.append(path)

    def _read_json(self, path: Path) -> bool:
        if is_lfs_pointer(path):
            self._add_bare(path).problem = "LFS pointer: the file was never fetched; run `git lfs pull`"
            return True
        if self.export.read(path):
            return True
        line, first = next(((line, value) for line, value in read_objects(path) if isinstance(value, dict)), (0, None))
        if first is None and path.suffix.lower() == ".json" and next(read_objects(path), (None,))[0]:
            self._fault(
                path, f"{self._name(path)} is not valid JSON in UTF-8. It may have been cut short; save it again."
            )
        elif not first or "input" not in first or "ideal" not in first:
            return False
        elif line is None:
            self._add_bare(path).rows = [Row(path, None, sample) for _, sample in read_objects(path)]
        else:
            self._add_bare(path).data = [path]
        return True

    def _name(self, path: Path) -> str:
        return f"{self.label}/{path.relative_to(self.folder).as_posix()}"

    def _fault(self, path: Path, message: str) -> None:
        if self.strict or path.parent.name in registry.FOLDERS:
            raise CasemillError(message) from None
        self.faults.append(message)

    def _add_bare(self, path: Path) -> OldEval:
        self.used.add(path)
        self.evals.append(bare.bare_eval(path))
        return self.evals[-1]

    def _make_names_unique(self) -> None:
        """By path, so that a name stays with its eval when a copy such as `registry-2` is added."""
        self.evals.sort(key=lambda old: (old.name, old.path.parts))
        seen: Counter[str] = Counter()
        for old in self.evals:
            seen[old.name] += 1
            if seen[old.name] > 1:
                old.notes.append(f"another eval is also called {old.name}")
                old.name += f"~{seen[old.name]}"


def _yaml_fault(name: str, error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{name}, line {error.problem_mark.line + 1}: not valid YAML: {error.problem}."
    if isinstance(error, yaml.YAMLError):
        return f"{name} is not UTF-8 text. Save it again as UTF-8."
    return f"{name} holds a date or number that YAML cannot read. Put it in quotes."
