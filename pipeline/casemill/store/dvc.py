"""Calls to the DVC that is installed beside casemill."""

import errno
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from casemill.store.errors import CasemillError
from casemill.store.lock import INHERITED_LOCK, lock_descriptors
from casemill.store.workspace import Workspace

_FULL_DISK_BYTES = 64_000
_FULL_DISK_SECONDS = 3


def dvc(workspace: Workspace, *arguments: str, show: bool = False) -> str:
    """What the command printed, or with `show`, let it print to standard error. Hold the lock while it writes."""
    try:
        return _call(workspace, *arguments, show=show)
    except CasemillError:
        checks = {"dvc.lock": _is_broken, ".dvc/tmp/rwlock": _is_abandoned}
        broken = [name for name, check in checks.items() if check(workspace.root / name)]
        if not broken:
            raise
    for name in broken:
        print(f"{name} is broken, as a merge, a kill or a full disk can leave it. Starting it anew.", file=sys.stderr)
        (workspace.root / name).unlink()
    return _call(workspace, *arguments, show=show)


def _call(workspace: Workspace, *arguments: str, show: bool) -> str:
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
        "DVC_NO_ANALYTICS": "1",
        INHERITED_LOCK: str(workspace.root),
    }
    with subprocess.Popen(
        [sys.executable, "-m", "dvc", *arguments],
        cwd=workspace.root,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=2 if show else subprocess.PIPE,
        stderr=None if show else subprocess.PIPE,
        encoding="utf-8",
        pass_fds=lock_descriptors(),
    ) as process:
        printed, errors = _wait(workspace, process)
    if process.returncode:
        raise CasemillError(f"`dvc {arguments[0]}` failed: {'see above.' if show else errors.strip()}")
    return printed or ""


def _wait(workspace: Workspace, process: "subprocess.Popen[str]") -> tuple[str, str]:
    """DVC takes a database that it has no room to open for a busy one, and retries for ever. It is stopped then."""
    was_full = None
    while True:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_FULL_DISK_SECONDS)
        is_full = _lack_of_room(workspace)
        if was_full and is_full:
            process.kill()
            raise is_full
        was_full = is_full


def _lack_of_room(workspace: Workspace) -> OSError | None:
    """Found by writing, since the disk's free space says nothing of a quota."""
    try:
        with tempfile.TemporaryFile(dir=workspace.root / ".dvc" / "tmp") as probe:
            probe.write(bytes(_FULL_DISK_BYTES))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return OSError(error.errno, error.strerror)
    return None


def _is_broken(lock: Path) -> bool:
    from dvc.exceptions import DvcException
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from dvc.utils import strictyaml

    try:
        return lock.exists() and not strictyaml.load(str(lock), schema=COMPILED_LOCKFILE_SCHEMA)
    except DvcException:
        return True


def _is_abandoned(rwlock: Path) -> bool:
    """DVC writes its list of busy paths in place, and takes a killed process for alive until it is reaped."""
    import psutil

    try:
        text = rwlock.read_text(encoding="utf-8")
        json.loads(text)
        holders = [psutil.Process(int(pid)) for pid in re.findall(r'"pid": (\d+)', text)]
        return bool(holders) and all(each.status() == psutil.STATUS_ZOMBIE for each in holders)
    except FileNotFoundError:
        return False
    except (ValueError, psutil.NoSuchProcess):
        return True


def pointer(path: Path) -> Path:
    return path.with_name(f"{path.name}.dvc")


def pointed_at(path: Path) -> str:
    """The object that the pointer of `path` names."""
    found = re.search(rb"md5: ['\"]?(\w+)", pointer(path).read_bytes())
    if not found:
        raise CasemillError(f"{pointer(path).name} is not a DVC pointer. Restore it from git.")
    return found[1].decode()


def md5_of(file: Path | IO[bytes]) -> str:
    """The name under which DVC stores this file."""
    digest = hashlib.md5(usedforsecurity=False)
    with file.open("rb") if isinstance(file, Path) else file as opened:
        while block := opened.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def has_remote(workspace: Workspace) -> bool:
    """Whether the committed settings, which a tag keeps, name a default remote."""
    return bool(re.search(rb"(?m)^\s*remote\s*=", (workspace.root / ".dvc" / "config").read_bytes()))


def repro(workspace: Workspace, *options: str) -> None:
    dvc(workspace, "repro", *options, show=True)


def track(workspace: Workspace, paths: Iterable[Path]) -> None:
    """Copy files or folders to DVC's cache, and give each a pointer."""
    if names := [workspace.relative(path) for path in paths]:
        dvc(workspace, "add", *names)


def pull_missing(workspace: Workspace, paths: Iterable[Path]) -> None:
    """Bring tracked files and folders that are not on disk from DVC's cache, or else from its remote."""
    if missing := [path for path in paths if not path.exists()]:
        names = [workspace.relative(pointer(path)) for path in missing]
        try:
            dvc(workspace, "checkout", *names)
        except CasemillError:
            dvc(workspace, "pull", *names, show=True)


def push(workspace: Workspace, remote: str) -> None:
    dvc(workspace, "push", f"--remote={remote}", show=True)


def clear_caches(workspace: Workspace) -> None:
    """Forget what was derived from raw files: scrubbed text in casemill's cache, and their names in DVC's."""
    for folder in (workspace.cache, workspace.root / ".dvc" / "tmp" / "site"):
        if folder.exists():
            shutil.rmtree(folder)
