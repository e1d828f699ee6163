"""Calls to git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from casemill.store.errors import CasemillError


def git(root: Path, *arguments: str, check: bool = True, env: Mapping[str, str] | None = None) -> str:
    """What the command printed. Without `check`, a failure gives an empty string."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, capture_output=True, encoding="utf-8", env={**os.environ, **(env or {})}
        )
    except FileNotFoundError:
        raise CasemillError("git is not installed. casemill needs it to keep decisions and versions.") from None
    if done.returncode and check:
        raise CasemillError(f"`git {arguments[0]}` failed: {(done.stderr or done.stdout).strip()}")
    return "" if done.returncode else done.stdout.rstrip("\n")


def user_name(root: Path) -> str | None:
    return os.environ.get("GIT_AUTHOR_NAME") or git(root, "config", "user.name", check=False) or None


def prepare_clone(root: Path) -> None:
    """Define the `ours` merge driver that .gitattributes names for dvc.lock. A clone does not inherit it."""
    git(root, "config", "--local", "merge.ours.driver", "true", check=False)
