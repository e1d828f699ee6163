"""Calls to git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from casemill.store.errors import CasemillError
from casemill.store.lock import lock_descriptors


def git(root: Path, *arguments: str, check: bool = True, env: Mapping[str, str] | None = None, stdin: str = "") -> str:
    """What the command printed. Without `check`, a failure gives an empty string."""
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            input=stdin.encode(errors="surrogateescape"),
            capture_output=True,
            env={**os.environ, **(env or {})},
            # A signal meant for casemill must not stop git between taking a lock and freeing it.
            start_new_session=True,
            pass_fds=lock_descriptors(),
        )
    except FileNotFoundError:
        raise CasemillError("git is not installed. casemill needs it to keep decisions and versions.") from None
    if done.returncode and check:
        cause = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise CasemillError(f"`git {arguments[0]}` failed: {cause}")
    return "" if done.returncode else done.stdout.decode(errors="surrogateescape").rstrip("\n")


def user_name(root: Path) -> str | None:
    return os.environ.get("GIT_AUTHOR_NAME") or git(root, "config", "user.name", check=False) or None


def prepare_clone(root: Path) -> None:
    """Define the `ours` merge driver that .gitattributes names for dvc.lock. A clone does not inherit it."""
    if not git(root, "config", "--local", "merge.ours.driver", check=False):
        git(root, "config", "--local", "merge.ours.driver", "true", check=False)


def resolve(root: Path, name: str) -> str | None:
    return git(root, "rev-parse", "--quiet", "--verify", name, check=False) or None


def tagged(root: Path, name: str) -> str | None:
    return resolve(root, f"refs/tags/{name}")
