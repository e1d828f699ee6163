"""Copies what the migrate stage needs from a registry or export into the workspace."""

import filecmp
import shutil
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import orjson

from casemill.migrate.feed import pieces
from casemill.migrate.hosted_files import Export
from casemill.migrate.lines import parsed
from casemill.migrate.logs import part_logs
from casemill.migrate.old_eval import Json
from casemill.migrate.registry import FOLDERS
from casemill.migrate.sources import SYSTEMS_UNDER_TEST, Sources
from casemill.store.canonical import fingerprint
from casemill.store.errors import CasemillError
from casemill.store.files import visible_files, write_text
from casemill.store.workspace import Workspace


class Brought(NamedTuple):
    folder: Path  # where the copy is
    left_behind: list[str]
    inbox_file: Path | None = None
    earlier_copy: Path | None = None


def bring(workspace: Workspace, path: Path) -> Brought:
    if not path.exists():
        raise CasemillError(f"{path} does not exist. Name a registry's folder, a saved export or a YAML list.")
    if path.resolve().is_relative_to(workspace.legacy):
        return Brought(path.resolve(), [])
    sources = _sources(workspace, path.resolve())
    if not sources.evals:
        raise CasemillError(
            f"{path} holds no old evals. Expected a registry with evals/*.yaml, JSON saved from the hosted service, "
            f"or a list of `input` and `ideal`.{''.join(f' {fault}' for fault in sources.faults[:1])}"
        )
    incidents, remains = part_logs(_with_earlier_runs(workspace, sources.export))
    inbox_file = workspace.inbox / f"old-evals-{fingerprint(incidents)[:12]}.jsonl" if incidents else None
    if inbox_file:
        write_text(inbox_file, _as_lines(incidents))

    staged = workspace.local / "migrating"
    shutil.rmtree(staged, ignore_errors=True)
    for source in sources.used | sources.export.files:
        copy = staged / source.relative_to(sources.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source in remains:
            write_text(copy, _as_lines(remains[source]))
        else:
            shutil.copyfile(source, copy)
    folder = _place(workspace, sources.folder.name if path.is_dir() else path.stem, sources)
    strays = [f"{each.relative_to(sources.folder)}: not an old eval" for each in sources.unknown] + sources.faults
    strays += [
        f"{file.relative_to(sources.folder)}, line {line}: {why}"
        for file, line, why in sources.export.rejects
        if file in remains
    ]
    return Brought(folder, strays, inbox_file, _swap(workspace, staged, folder))


def _sources(workspace: Workspace, path: Path) -> Sources:
    """A registry's `evals` folder, or one file of it, brings the data and judge prompts that lie beside it."""
    folder, files = (path, visible_files(path)) if path.is_dir() else (path.parent, [path])
    if folder.name == "evals" and any(each.parent == folder and each.suffix in (".yaml", ".yml") for each in files):
        folder = folder.parent
        files += visible_files(folder / "modelgraded")
    if workspace.root.is_relative_to(path):
        files = [each for each in files if not each.is_relative_to(workspace.root)]
    return Sources(folder, str(folder), strict=path.is_file()).read(files)


def _with_earlier_runs(workspace: Workspace, export: Export) -> Export:
    """Only a row's eval or run says that it came from logs, and those may have been brought in before."""
    if not (export.items or export.uploads):
        return export
    earlier = Sources(workspace.legacy, "data/legacy").read(visible_files(workspace.legacy)).export
    return replace(export, evals=earlier.evals | export.evals, runs=earlier.runs | export.runs)


def _as_lines(objects: list[Json]) -> str:
    return "".join(orjson.dumps(each).decode() + "\n" for each in objects)


def _place(workspace: Workspace, name: str, sources: Sources) -> Path:
    """The folder of an earlier copy of the same evals, or else a free one."""
    name = name.lstrip(".")
    name = f"old-{name}" if name in (*FOLDERS, *SYSTEMS_UNDER_TEST, "data", "") else name
    for number in count(1):
        place = workspace.legacy / (name if number == 1 else f"{name}-{number}")
        earlier = Sources(place, workspace.relative(place), strict=False).read(visible_files(place))
        if not place.exists() or (earlier.evals and _marks(sources) & _marks(earlier)):
            break
    return place


def _marks(sources: Sources) -> set[str]:
    """Evals are known by their names. A list's name is only that of its file, so it is known by its first inputs."""
    marks = {old.name for old in sources.evals if old.kind != "list"}
    for old in (old for old in sources.evals if old.kind == "list"):
        rows = (parsed(text) for piece in islice(pieces(old), 1) for text in piece.table["raw"][:100].to_pylist())
        marks.update(fingerprint(row.get("input")) for row in rows if isinstance(row, dict))
    return marks


def _swap(workspace: Workspace, staged: Path, folder: Path) -> Path | None:
    """An earlier copy may have been edited, so it is set aside rather than deleted. Returns where."""
    old, new = ([each.relative_to(root) for each in visible_files(root)] for root in (folder, staged))
    if old == new and all(filecmp.cmp(folder / each, staged / each, shallow=False) for each in new):
        shutil.rmtree(staged)
        return None
    aside = None
    if folder.exists():
        places = (workspace.local / "replaced" / f"{folder.name}.{number}" for number in count(1))
        aside = next(place for place in places if not place.exists())
        aside.parent.mkdir(exist_ok=True)
        shutil.move(folder, aside)
    folder.parent.mkdir(exist_ok=True)
    shutil.move(staged, folder)
    return aside
