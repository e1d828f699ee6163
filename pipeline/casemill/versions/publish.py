"""A version's files, and the tag whose pipeline rebuilds it."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from casemill.store.commits import Tag, commit, own_files
from casemill.store.documents import to_yaml
from casemill.store.dvc import md5_of, pointer
from casemill.store.files import replacing, write_json, write_text
from casemill.store.releases import manifest_path, released
from casemill.store.tables import read_table
from casemill.store.workspace import Workspace
from casemill.versions.history import HISTORY_FILE
from casemill.versions.markdown import card
from casemill_schemas.release import Release

DATASET_FILES = ("cases.parquet", "manifest.json")
CARD_FILE = "README.md"


def version_paths(workspace: Workspace, name: str) -> list[Path]:
    folder = workspace.versions / name
    return [folder, pointer(folder), card_path(workspace, name), manifest_path(workspace, name)]


def card_path(workspace: Workspace, name: str) -> Path:
    return workspace.versions / f"{name}.md"


def seal(folder: Path, release: Release) -> Release:
    """Add the card and the manifest to a folder that has the cases and their history."""
    cases = pl.scan_parquet(folder / "cases.parquet", glob=False)
    write_text(folder / CARD_FILE, card(release, cases, read_table(folder / HISTORY_FILE)))
    files = {name: md5_of(folder / name) for name in ("cases.parquet", HISTORY_FILE, CARD_FILE)}
    sealed = release.model_copy(update={"files": files})
    write_json(folder / "manifest.json", sealed.model_dump())
    return sealed


def announce(workspace: Workspace, name: str) -> None:
    """Copy the card and the manifest to where git sees them. The version exists once the manifest is there."""
    copy(workspace.versions / name / CARD_FILE, card_path(workspace, name))
    copy(workspace.versions / name / "manifest.json", manifest_path(workspace, name))


def copy(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        shutil.copyfile(source, partial)


def commit_and_tag(workspace: Workspace, message: str, releases: Iterable[Release]) -> None:
    commit(workspace, message, [_tag(workspace, each) for each in releases])


def _tag(workspace: Workspace, release: Release) -> Tag:
    """Its one stage fetches the pinned inputs itself, as `dvc repro --pull --force` pulls nothing."""
    folder, manifest = workspace.versions / release.name, manifest_path(workspace, release.name)
    command = f"casemill rebuild {release.name}"
    outs = {workspace.relative(workspace.dataset / name): folder / name for name in DATASET_FILES}
    deps = {workspace.relative(manifest): manifest}
    stage = {"cmd": command, "deps": list(deps), "outs": [{name: {"persist": True}} for name in outs]}
    lock = {"cmd": command, "deps": _locked(deps), "outs": _locked(outs)}
    files = {
        "dvc.yaml": "# Builds one version from the inputs that its manifest pins.\n"
        + to_yaml({"stages": {"freeze": stage}}),
        "dvc.lock": to_yaml({"schema": "2.0", "stages": {"freeze": lock}}),
    }
    message = f"Dataset {release.name}: {release.counts['cases']} cases\n\nDigest: {release.digest}"
    return Tag(release.name, message, {**dict.fromkeys(_later_files(workspace, release)), **files})


def _locked(files: dict[str, Path]) -> list[dict[str, object]]:
    return [
        {"path": name, "hash": "md5", "md5": md5_of(path), "size": path.stat().st_size} for name, path in files.items()
    ]


def _later_files(workspace: Workspace, release: Release) -> list[str]:
    """What a reissue's tag leaves out, so that `dvc pull` works there whatever later data is erased."""
    later = [
        path
        for each in released(workspace)
        if each.number > release.number
        for path in version_paths(workspace, each.name)
    ]
    later += [path for path in workspace.archive.glob("batch-*.dvc") if path.stem not in release.inputs]
    return sorted(set(map(workspace.relative, later)).intersection(own_files(workspace)[0]))
