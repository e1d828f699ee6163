"""A new workspace, and the settings that each clone of one needs."""

import re
import shutil
from importlib.resources import files
from pathlib import Path

from casemill.store.errors import CasemillError
from casemill.store.files import write_text
from casemill.store.git import git, prepare_clone
from casemill.store.version import VERSION
from casemill.store.workspace import Workspace

TEMPLATES = Path(__file__).with_name("templates")
# The suffix keeps git, DVC and linters from acting on a template where it lies.
TEMPLATE_SUFFIX = ".template"
_APPENDED = (".gitignore", ".gitattributes", ".dvcignore")


def create_workspace(folder: Path, sample: bool) -> Workspace:
    workspace = Workspace(folder.resolve())
    wanted = _templates("empty") | (_templates("sample") if sample else {})
    if taken := [name for name in wanted if (workspace.root / name).exists() and name.name not in _APPENDED]:
        raise CasemillError(f"{folder / taken[0]} already exists, and init overwrites nothing. Choose another folder.")
    for name, template in wanted.items():
        (workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        with (workspace.root / name).open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + template.read_bytes())
    for kept in (workspace.inbox, workspace.legacy, workspace.cases, workspace.archive, workspace.versions):
        kept.mkdir(exist_ok=True)
        (kept / ".gitkeep").touch()
    if not (workspace.root / ".git").exists():
        git(
            workspace.root,
            "init",
            "--initial-branch",
            git(workspace.root, "config", "init.defaultBranch", check=False) or "main",
        )
    record_version(workspace)
    prepare(workspace)
    return workspace


def _templates(name: str) -> dict[Path, Path]:
    folder = TEMPLATES / name
    return {path.relative_to(folder).with_suffix(""): path for path in sorted(folder.rglob(f"*{TEMPLATE_SUFFIX}"))}


def prepare(workspace: Workspace) -> None:
    """Settings that git does not carry into a clone."""
    from configobj import ConfigObj

    prepare_clone(workspace.root)
    # DVC notes the name of every raw file in its site cache, which by default lies outside the workspace.
    config = ConfigObj(str(workspace.root / ".dvc" / "config.local"), encoding="utf-8")
    site_cache = str(workspace.root / ".dvc" / "tmp" / "site")
    if config.setdefault("core", {}).get("site_cache_dir") != site_cache:
        config["core"]["site_cache_dir"] = site_cache
        config.write()
    shutil.copytree(str(files("casemill_schemas") / "json"), workspace.local / "schemas", dirs_exist_ok=True)


def record_version(workspace: Workspace) -> None:
    """Put the installed version into params.yaml, changing nothing else in it."""
    path = workspace.root / "params.yaml"
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise CasemillError("params.yaml is not UTF-8 text. Save it again as UTF-8.") from None
    line = f'casemill_version: "{VERSION}"'
    updated, found = re.subn(r"(?m)(?:^|(?<=\A\ufeff))casemill_version:[ \t]*[^\s#]*", line, text)
    if not found or updated != text:
        write_text(path, updated if found else f"{text.rstrip()}\n{line}\n")
