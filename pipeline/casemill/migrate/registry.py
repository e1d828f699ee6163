"""The YAML of an openai/evals registry, as old evals. No class that it names is ever imported."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import islice
from os.path import normpath
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, get_args

from casemill.migrate import judges, shapes
from casemill.migrate.lines import is_lfs_pointer, read_values
from casemill.migrate.old_eval import Json, OldEval, Refused
from casemill_schemas.legacy_criteria import RegistryGrader

FOLDERS = ("evals", "eval_sets", "modelgraded")
_STOCK_CLASS = re.compile(r"evals\.elsuite\.(?:basic\.\w+|translate|modelgraded\.classify|multiple_choice)[:.](\w+)")


class Entry(NamedTuple):
    name: str
    value: Json
    path: Path


@dataclass
class Registry:
    root: Path
    boundary: Path  # no file outside it is read
    evals: list[Entry] = field(default_factory=list)
    aliases: dict[str, Json] = field(default_factory=dict)
    sets: dict[str, list[str]] = field(default_factory=dict)
    specs: dict[str, Json] = field(default_factory=dict)
    used: set[Path] = field(default_factory=set)

    def add(self, path: Path, entries: dict[Any, Any]) -> None:
        """Entries are told apart by their keys, so that a file outside its usual folder is read too."""
        for key, value in entries.items():
            name = str(key)
            if isinstance(value, str) and path.parent.name == "evals":
                value = {"id": value}
            if not isinstance(value, dict):
                continue
            if "class" in value:
                self.evals.append(Entry(name, value, path))
            elif "choice_strings" in value:
                self.specs[name] = value
            elif isinstance(value.get("evals"), list):
                self.sets[name] = [str(pattern) for pattern in value["evals"]]
            elif "id" in value and (path.parent.name == "evals" or str(value["id"]) in entries):
                self.aliases[name] = value | {"path": path}
            else:
                continue
            self.used.add(path)

    def read(self) -> list[OldEval]:
        evals = [self._read_eval(entry) for entry in self.evals]
        by_name = {old.name: old for old in reversed(evals)}
        for alias, entry in self.aliases.items():
            if old := by_name.get(self._target(alias)):
                old.aliases.append(alias)
                old.description = old.description or _text(entry.get("description"))
            else:
                problem = f"an alias of {entry['id']}, which the registry does not define"
                evals.append(OldEval(alias, "alias", entry["path"], problem=problem))
        names = by_name | {alias: old for old in evals for alias in old.aliases}
        for name, patterns in self.sets.items():
            for pattern in patterns:
                members = [each for each in names if fnmatchcase(each, pattern)] if "*" in pattern else [pattern]
                for old in filter(None, map(names.get, members)):
                    old.sets = sorted({*old.sets, name})
        return evals

    def _target(self, name: str) -> str:
        seen = set()
        while name in self.aliases and name not in seen:
            seen.add(name)
            name = str(self.aliases[name]["id"])
        return name

    def _read_eval(self, entry: Entry) -> OldEval:
        old = OldEval(entry.name, str(entry.value["class"]), entry.path, text_role="system")
        old.description = _text(entry.value.get("description"))
        args = entry.value.get("args") if isinstance(entry.value.get("args"), dict) else {}
        stock = _STOCK_CLASS.fullmatch(old.kind)
        try:
            self._carry(old, stock[1] if stock else "", args or {})
        except Refused as refusal:
            old.problem = str(refusal)
        return old

    def _carry(self, old: OldEval, stock: str, args: Json) -> None:
        if stock not in (*get_args(RegistryGrader), "ModelBasedClassify", "MatchWithSolvers", "MultipleChoice"):
            old.shape = shapes.custom
            try:
                old.data = self._data(args, "samples_jsonl")
            except Refused as refusal:
                also = f"; {refusal}" if "samples_jsonl" in args else ""
                raise Refused(f"{shapes.CUSTOM_CLASS}{also}") from None
            return
        if stock == "MultipleChoice" and "samples_jsonl" not in args:
            raise Refused(
                "missing data: its rows are on Hugging Face; save them as JSONL and name the file in `samples_jsonl`"
            )
        old.data = self._data(args, "samples_jsonl")
        if stock == "ModelBasedClassify":
            judges.attach(old, args, self.specs)
        elif stock == "MatchWithSolvers":
            shapes.attach_solver_task(old, args, self._find(str(args.get("task_description", ""))))
        elif stock == "MultipleChoice":
            shapes.attach_multiple_choice(old, args)
        else:
            old.grader, old.ignore_case = stock, stock == "Includes" and bool(args.get("ignore_case"))
            if stock in ("Match", "Translate") and args.get("num_few_shot"):
                old.few_shot = self._few_shot(args)

    def _few_shot(self, args: Json) -> list[Json]:
        if not str(args["num_few_shot"]).isdecimal():
            raise Refused("`num_few_shot` is not a whole number")
        rows = (row for path in self._data(args, "few_shot_jsonl") for _, row in read_values(path))
        samples = [
            row.get("sample") if isinstance(row, dict) else None for row in islice(rows, int(args["num_few_shot"]))
        ]
        if not all(map(shapes.is_chat, samples)):
            raise Refused(f"each row of {args['few_shot_jsonl']} needs a `sample`, which is a list of messages")
        return [message for sample in samples for message in sample or ()]

    def _data(self, args: Json, key: str) -> list[Path]:
        if not isinstance(name := args.get(key), str):
            raise Refused(f"missing data: its args have no `{key}`")
        found = self._find(name)
        files = sorted(found.glob("*.jsonl")) if found and found.is_dir() else [found] if found else []
        files = [path for path in files if self._is_inside(path)]
        self.used.update(files)
        if not files:
            raise Refused(f"missing data: {name} is not in the registry; put the file under its data folder")
        if any(map(is_lfs_pointer, files)):
            raise Refused(f"LFS pointer: {name} was never fetched; run `git lfs pull` in the registry")
        return files

    def _find(self, name: str) -> Path | None:
        """Upstream also tried the working directory of its day, which was some folder above the registry."""
        path = PurePosixPath(name.replace("\\", "/"))
        folders = [self.root, *self.root.parents]
        places = [self.root / "data" / path, *(folder / path for folder in folders)] if not path.is_absolute() else []
        places += [self.root.joinpath(*path.parts[index:]) for index, part in enumerate(path.parts) if part == "data"]
        found = next((Path(normpath(place)) for place in places if name and self._is_inside(place)), None)
        if found and found.is_file():
            self.used.add(found)
        return found

    def _is_inside(self, path: Path) -> bool:
        try:
            return path.resolve(strict=True).is_relative_to(self.boundary)
        except (OSError, RuntimeError, ValueError):
            return False


def root_of(path: Path) -> Path:
    """The registry that a YAML file belongs to."""
    return next((folder.parent for folder in path.parents[:2] if folder.name in FOLDERS), path.parent)


def _text(value: Any) -> str | None:
    return None if value is None else str(value)
