"""The released versions, as git records them, and where their files lie."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from casemill.store.erasures import erasures
from casemill.store.errors import CasemillError, suggest
from casemill.store.version import FORMAT_VERSION, VERSION
from casemill.store.workspace import Workspace

if TYPE_CHECKING:
    from casemill_schemas.release import Release

VERSION_COLUMNS: dict[str, type] = {
    "version": str,
    "status": str,
    "cases": int,
    "added": int,
    "changed": int,
    "retired": int,
    "parent": str,
    "replaced_by": str,
    "released_at": str,
    "released_by": str,
    "reason": str,
    "digest": str,
}


def manifest_path(workspace: Workspace, name: str) -> Path:
    return workspace.versions / f"{name}.json"


def all_releases(workspace: Workspace) -> list["Release"]:
    """Oldest first, with the withdrawn ones."""
    found = [_read(workspace, path) for path in workspace.versions.glob("*.json")]
    return sorted(found, key=lambda each: (each.number, each.released_at, each.name))


def withdrawn(workspace: Workspace) -> dict[str, str]:
    """Each withdrawn version, and the one that stands in its place today."""
    reissued = {old: new for each in erasures(workspace) for old, new in each.reissued.items()}

    def standing(name: str) -> str:
        return standing(reissued[name]) if name in reissued else name

    return {name: standing(name) for name in reissued}


def released(workspace: Workspace) -> list["Release"]:
    """Oldest first, without the withdrawn ones."""
    gone = withdrawn(workspace)
    return [each for each in all_releases(workspace) if each.name not in gone]


def find_release(workspace: Workspace, name: str) -> "Release":
    if successor := withdrawn(workspace).get(name):
        raise CasemillError(f"Version {name} was withdrawn when an incident was erased. Use {successor}.")
    releases = {each.name: each for each in released(workspace)}
    if name not in releases:
        raise CasemillError(f"There is no version {name}. {suggest(name, releases)}")
    return releases[name]


def dataset_folder(workspace: Workspace, version: str | None) -> Path:
    """The folder with `cases.parquet` and `manifest.json`: a version's, or for None the current dataset's."""
    if version is None:
        return workspace.built(workspace.dataset / "cases.parquet").parent
    folder = workspace.versions / find_release(workspace, version).name
    if not all((folder / name).is_file() for name in ("cases.parquet", "manifest.json")):
        raise CasemillError(f"Version {version} is not on this machine. Fetch it: `dvc pull data/versions/{version}`.")
    return folder


def version_rows(workspace: Workspace) -> list[dict[str, Any]]:
    """A row of VERSION_COLUMNS for each release."""
    gone = withdrawn(workspace)
    return [
        {
            "version": each.name,
            "status": "withdrawn" if each.name in gone else "released",
            "cases": each.counts["cases"],
            **{change: each.changes[change] for change in ("added", "changed", "retired")},
            "replaced_by": gone.get(each.name),
            **each.model_dump(include={"parent", "released_at", "released_by", "reason", "digest"}),
        }
        for each in all_releases(workspace)
    ]


def _read(workspace: Workspace, path: Path) -> "Release":
    import orjson

    from casemill_schemas.release import Release

    name = workspace.relative(path)
    try:
        fields = orjson.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise CasemillError(f"{name} has a newer format than casemill {VERSION} reads. Upgrade casemill.")
        return Release.model_validate(fields)
    except (ValueError, KeyError, TypeError):
        raise CasemillError(f"{name} is not a release's manifest. Restore it from git, or move it away.") from None
