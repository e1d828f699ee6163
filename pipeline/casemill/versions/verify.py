"""Checks that what is stored is what was released, and that what was erased is gone."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from casemill.dataset.digest import digest_of
from casemill.store.batches import content_name
from casemill.store.dvc import md5_of, pointed_at
from casemill.store.erasures import erased_ids, erasures
from casemill.store.errors import CasemillError, CheckFailed
from casemill.store.files import read_json, visible_files
from casemill.store.git import git, tagged
from casemill.store.objects import Store, stores
from casemill.store.progress import progress
from casemill.store.releases import find_release, manifest_path, released
from casemill.store.workspace import Workspace
from casemill.versions import pins
from casemill.versions.archive import tracked
from casemill.versions.erase.copies import copies_on_disk, stored_copies
from casemill.versions.pipeline import Pipeline, scratch_folder
from casemill_schemas.release import Release


class Check(NamedTuple):
    subject: str
    check: str
    ok: bool
    detail: str


def verify(workspace: Workspace, name: str | None, rebuild: bool, remote: bool, pipeline: Pipeline) -> list[Check]:
    """Files that are not on disk are fetched to a scratch folder, so the working tree stays as it is."""
    releases = [find_release(workspace, name)] if name else released(workspace)
    checks: list[tuple[str, str, Callable[[Path], str]]] = []
    for each in releases:
        checks += [
            (each.name, "stored copy", partial(check_stored, workspace, each)),
            (each.name, "inputs", partial(_check_inputs, workspace, each)),
            (each.name, "tag", partial(_check_tag, workspace, each)),
        ]
        checks += [(each.name, "remote", partial(_check_remote, workspace, each))] * remote
        checks += [(each.name, "rebuild", partial(_check_rebuild, workspace, each, pipeline))] * rebuild
    if not name:
        checks += [("archive", "files", partial(_check_archive, workspace))]
        checks += [("current", "digest", partial(_check_current, workspace))] * (
            workspace.dataset / "cases.parquet"
        ).exists()
    checks += [("erased", "gone", partial(_check_erased, workspace))] * bool(erasures(workspace))
    return list(_run(workspace, progress(checks, "verifying", "checks")))


def _run(workspace: Workspace, checks: Iterable[tuple[str, str, Callable[[Path], str]]]) -> Iterator[Check]:
    for subject, name, check in checks:
        with scratch_folder(workspace) as scratch:
            try:
                yield Check(subject, name, True, check(scratch))
            except CasemillError as error:
                yield Check(subject, name, False, str(error))


def check_stored(workspace: Workspace, release: Release, scratch: Path) -> str:
    folder = workspace.versions / release.name
    files = _stored_files(workspace, release)
    found = pins.obtain(workspace, files, scratch)
    if strays := [path for path in visible_files(folder) if path not in files]:
        raise CheckFailed(f"{workspace.relative(strays[0])} is no part of {release.name}. Move it away.")
    if digest_of(found[folder / "cases.parquet"]) != release.digest:
        raise CheckFailed(f"The cases of {release.name} do not have the digest in its manifest.")
    return f"{release.counts['cases']} cases, digest {release.digest}"


def _stored_files(workspace: Workspace, release: Release) -> dict[Path, str]:
    files = release.files | {"manifest.json": md5_of(manifest_path(workspace, release.name))}
    return {workspace.versions / release.name / name: md5 for name, md5 in files.items()}


def _input_files(workspace: Workspace, release: Release) -> dict[Path, str]:
    return {workspace.archive / name: md5 for name, md5 in release.inputs.items()}


def _check_inputs(workspace: Workspace, release: Release, scratch: Path) -> str:
    pins.obtain(workspace, _input_files(workspace, release), scratch)
    with stores(workspace) as (cache, _):
        # The cache's copy is the one that `dvc push` sends.
        files = _input_files(workspace, release) | _stored_files(workspace, release)
        _check_objects(workspace, cache, {path: md5 for path, md5 in files.items() if cache.has(md5)})
    return f"{len(release.inputs)} files"


def _check_tag(workspace: Workspace, release: Release, _: Path) -> str:
    if not tagged(workspace.root, release.name):
        return "not in this clone; `git fetch --tags` brings it"
    path = manifest_path(workspace, release.name)
    name = workspace.relative(path)
    if git(workspace.root, "show", f"refs/tags/{release.name}:{name}", check=False) != path.read_text("utf-8").rstrip():
        raise CheckFailed(f"{name} differs from the one in the tag {release.name}. See `git log -p -- {name}`.")
    return "holds the same manifest"


def _check_remote(workspace: Workspace, release: Release, _: Path) -> str:
    with stores(workspace) as (__, remotes):
        if not remotes:
            raise CheckFailed("There is no DVC remote. Add one with `dvc remote add --default NAME URL`.")
        _check_objects(workspace, remotes[0], _input_files(workspace, release) | _stored_files(workspace, release))
    return f"whole in {remotes[0]}"


def _check_objects(workspace: Workspace, store: Store, files: dict[Path, str]) -> None:
    for path, md5 in files.items():
        if not store.has(md5):
            raise CheckFailed(f"{workspace.relative(path)} is not in {store}. Run `dvc push`.")
        with store.open(md5) as file:
            if md5_of(file) != md5:
                raise CheckFailed(
                    f"{workspace.relative(path)} is damaged in {store}. Delete its object, {md5[:2]}/{md5[2:]}, and "
                    "restore it from a whole copy with `dvc fetch`, `dvc commit` or `dvc push`."
                )


def _check_rebuild(workspace: Workspace, release: Release, pipeline: Pipeline, scratch: Path) -> str:
    pins.rebuild(workspace, release, scratch, pipeline.build_pinned)
    return "its inputs give the same digest"


def _check_archive(workspace: Workspace, scratch: Path) -> str:
    files = {path: pointed_at(path) for path in tracked(workspace, "*")}
    for path, found in pins.obtain(workspace, files, scratch).items():
        # DVC rewrites the pointer of a damaged file, so only the name can be trusted.
        if content_name(path.name.partition("-")[0], found, path.suffix) != path.name:
            name = workspace.relative(path)
            raise CheckFailed(
                f"{name} is damaged. Restore it with `git checkout -- {name}.dvc && dvc pull --force {name}`."
            )
    return f"{len(files)} files"


def _check_current(workspace: Workspace, _: Path) -> str:
    try:
        digest = digest_of(workspace.dataset / "cases.parquet")
        if digest == read_json(workspace.dataset / "manifest.json")["digest"]:
            return digest
    except (OSError, ValueError, KeyError):
        pass
    raise CheckFailed("data/dataset does not have the digest in its manifest. Run `casemill build`.")


def _check_erased(workspace: Workspace, _: Path) -> str:
    records = erasures(workspace)
    ids = erased_ids(workspace)
    places = [workspace.relative(path) for path in copies_on_disk(workspace, ids)]
    with stores(workspace) as everywhere:
        found = stored_copies(workspace, everywhere, ids, [mark for each in records for mark in each.marks])
    places += [f"{len(objects)} object(s) in {store}" for store, objects in found.ours.items()]
    if places:
        names = [each.incident_id for each in records if not found.ids or found.ids & each.ids]
        raise CheckFailed(
            f"Erased text is back, or was never removed here: {'; '.join(places)}. Here and in every stale clone, "
            f"run `casemill erase ID --reason TEXT` again for {', '.join(names)}."
        )
    return f"{len(records)} incident(s)"
