"""Finds the old evals among some files: registries, bare lists, hosted exports and run logs."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from casemill.migrate import bare, registry, run_logs
from casemill.migrate.hosted import hosted_evals
from casemill.migrate.hosted_files import Export
from casemill.migrate.lines import is_lfs_pointer, parsed, read_values
from casemill.migrate.old_eval import OldEval, Row
from casemill.migrate.plan import PLAN_FILE
from casemill.store.errors import CasemillError

SYSTEMS_UNDER_TEST = ("solvers", "completion_fns")


@dataclass
class Sources:
    folder: Path  # nothing outside it is read
    label: str  # what errors call it
    strict: bool = True  # whether broken YAML outside a registry's own folders is an error
    evals: list[OldEval] = field(default_factory=list)
    used: set[Path] = field(default_factory=set)  # the files that they need, hosted exports apart
    unknown: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    export: Export = field(default_factory=Export)
    _registries: dict[Path, registry.Registry] = field(default_factory=dict)

    def read(self, paths: list[Path]) -> "Sources":
        for path in paths:
            if path.suffix.lower() in (".yaml", ".yml") and path != self.folder / PLAN_FILE:
                self._read_yaml(path)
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
        if set(path.relative_to(self.folder).parts) & set(SYSTEMS_UNDER_TEST):
            return None
        name = f"{self.label}/{path.relative_to(self.folder).as_posix()}"
        try:
            # Registries follow YAML 1.1, and a repeated key keeps its last value.
            loader = yaml.CSafeLoader(path.read_bytes())
            while loader.check_node():
                node = loader.get_node()
                if bare.row_nodes(node):
                    return self._add_bare(path).rows.extend(bare.read_yaml_rows(path, name))
                if isinstance(entries := loader.construct_document(node), dict):
                    root = registry.root_of(path)
                    found = self._registries.setdefault(root, registry.Registry(root, self.folder.resolve()))
                    found.add(path, entries)
                if not (isinstance(entries, dict) and path in found.used) and entries is not None:
                    self.unknown.append(path)
        except (yaml.YAMLError, ValueError) as error:
            if self.strict or path.parent.name in registry.FOLDERS:
                raise CasemillError(_yaml_fault(name, error)) from None
            self.faults.append(_yaml_fault(name, error))

    def _read_json(self, path: Path) -> bool:
        if is_lfs_pointer(path):
            self._add_bare(path).problem = "LFS pointer: the file was never fetched; run `git lfs pull`"
            return True
        if self.export.read(path):
            return True
        whole = parsed(path.read_bytes().removeprefix(b"\xef\xbb\xbf")) if path.suffix.lower() == ".json" else None
        values = whole if isinstance(whole, list) else (value for _, value in read_values(path))
        first = next((value for value in values if isinstance(value, dict)), {})
        if "input" not in first or "ideal" not in first:
            return False
        if isinstance(whole, list):
            self._add_bare(path).rows = [Row(path, None, sample) for sample in whole]
        else:
            self._add_bare(path).data = [path]
        return True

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
