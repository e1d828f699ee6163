"""The inputs that a release pins, and a workspace made of nothing else."""

import shutil
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from casemill.store.batches import content_name, write_batch
from casemill.store.commits import CASE_SUFFIXES
from casemill.store.dvc import md5_of, pointer
from casemill.store.errors import CasemillError, CheckFailed
from casemill.store.files import read_json, visible_files
from casemill.store.objects import stores
from casemill.store.setup import record_version
from casemill.store.version import VERSION
from casemill.store.workspace import Workspace
from casemill_schemas.release import Release

# A reissue pins where its cases are placed, since without the erased case the rules might regroup the others.
FIXED_PLACEMENTS = "fixed"


def snapshots(workspace: Workspace, scratch: Path) -> dict[str, Path]:
    """What people write, as files for the archive. Old evals seldom change, so releases share their snapshot."""
    settings = [workspace.root / "params.yaml", workspace.data / "spec.yaml", workspace.data / "tools.yaml"]
    cases = [path for path in visible_files(workspace.cases) if path.suffix.lower() in CASE_SUFFIXES]
    contents = {
        "authored": [*settings, *cases, *sorted(workspace.archive.glob("erased-*.yaml"))],
        "legacy": visible_files(workspace.legacy),
    }
    zipped = {prefix: _zip(workspace, paths, scratch / f"{prefix}.zip") for prefix, paths in contents.items() if paths}
    return {content_name(prefix, path, ".zip"): path for prefix, path in zipped.items()}


def lay_out(root: Path, inputs: Mapping[str, Path]) -> Workspace:
    """A workspace as it is once scrub has run on an empty inbox."""
    pinned = Workspace(root)
    for folder in (pinned.archive, pinned.cases, pinned.legacy):
        folder.mkdir(parents=True)
    for name, path in inputs.items():
        if name.endswith(".zip"):
            with zipfile.ZipFile(path) as snapshot:
                snapshot.extractall(root)
        else:
            link_or_copy(path, pinned.archive / name)
            pointer(pinned.archive / name).touch()
    write_batch(pinned.table("scrub", "batch"), [])
    record_version(pinned)
    return pinned


def rebuild(workspace: Workspace, release: Release, scratch: Path, build_pinned: Callable[[Workspace], object]) -> Path:
    """The `cases.parquet` that the release's inputs give today, which has the release's digest."""
    inputs = obtain(workspace, {workspace.archive / name: md5 for name, md5 in release.inputs.items()}, scratch)
    pinned = lay_out(scratch / "pinned", {path.name: found for path, found in inputs.items()})
    tools = {"casemill": release.casemill_version, **release.tools}
    advice = (
        f"It was released with {' '.join(f'{name}=={version}' for name, version in tools.items())}; install those to "
        f"rebuild it. Its stored copy opens with any later casemill: `dvc pull data/versions/{release.name}`."
    )
    try:
        build_pinned(pinned)
    except CasemillError as error:
        if release.casemill_version == VERSION:
            raise
        raise CheckFailed(f"casemill {VERSION} cannot rebuild {release.name}: {error}\n{advice}") from None
    digest = read_json(pinned.dataset / "manifest.json")["digest"]
    if digest != release.digest:
        raise CheckFailed(f"The inputs of {release.name} now give the digest {digest}, not {release.digest}. {advice}")
    return pinned.dataset / "cases.parquet"


def obtain(workspace: Workspace, wanted: Mapping[Path, str], scratch: Path) -> dict[Path, Path]:
    """Where each file can be read, checked against its MD5. One that is not on disk is fetched to `scratch`."""
    found = {path: path if path.is_file() else scratch / md5 for path, md5 in wanted.items()}
    origins = dict.fromkeys(wanted, "on disk")
    if missing := [path for path in wanted if not found[path].is_file()]:
        with stores(workspace) as (cache, remotes):
            for path in missing:
                store = next((each for each in (cache, *remotes) if each.has(wanted[path])), None)
                if store is None:
                    raise CheckFailed(
                        f"{workspace.relative(path)} is missing: it is not on disk, in DVC's cache or in a remote. "
                        "Run `dvc push` where it was made. If an erase withdrew this version, `casemill versions` "
                        "on the branch names its reissue."
                    )
                store.download(wanted[path], found[path])
                origins[path] = f"in {store}"
    for path, md5 in wanted.items():
        if md5_of(found[path]) != md5:
            raise CheckFailed(
                f"{workspace.relative(path)} is damaged {origins[path]}: its MD5 is not {md5}. "
                "Delete that copy, and restore it from a whole one with `dvc pull` or `dvc push`."
            )
    return found


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.symlink_to(source)
    except OSError:  # Windows may not allow it.
        shutil.copyfile(source, target)


def _zip(workspace: Workspace, paths: Iterable[Path], target: Path) -> Path:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as snapshot:
        for path in paths:
            # An entry opened by name has a fixed date, so equal files give an equal snapshot.
            with path.open("rb") as source, snapshot.open(workspace.relative(path), "w", force_zip64=True) as entry:
                shutil.copyfileobj(source, entry, 1 << 20)
    return target
