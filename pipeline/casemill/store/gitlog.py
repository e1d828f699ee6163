"""What git's history says of a workspace's files."""

import re
from collections.abc import Collection
from pathlib import Path

from casemill.store.git import git, tagged

_PLAIN_LOG = ("-c", "core.quotePath=false", "log", "--no-color", "--no-show-signature", "--no-renames")


def last_commits(root: Path, since_tag: str, paths: Collection[str]) -> dict[str, tuple[str, str]]:
    """The author and subject of the last commit to each file below `paths`, for files committed as they now are."""
    if not tagged(root, since_tag):
        return {}
    log = git(
        root,
        *_PLAIN_LOG,
        "--format=%x01%an%x00%s (%h)",
        "--name-only",
        "-z",
        f"refs/tags/{since_tag}..HEAD",
        "--",
        *paths,
    )
    commits: dict[str, tuple[str, str]] = {}
    for entry in log.split("\x01")[1:]:
        author, subject, *names = entry.split("\0")
        for name in filter(None, names):
            commits.setdefault(name.lstrip("\n"), (author, subject))
    edited = git(root, "diff", "--name-only", "--no-renames", "-z", "HEAD", "--", *paths).split("\0")
    return {name: commit for name, commit in commits.items() if name not in edited}


def objects_named(root: Path, revisions: Collection[str], paths: Collection[str]) -> set[str]:
    """The DVC objects that these files name in any of these commits."""
    options = (
        "--format=",
        "--patch",
        "--text",
        "--no-ext-diff",
        "--no-textconv",
        "--unified=0",
        "-m",
        "--full-history",
    )
    log = git(root, *_PLAIN_LOG, *options, *revisions, "--", *paths, check=False)
    return set(re.findall(r"\b[0-9a-f]{32}(?:\.dir)?\b", log))


def commits_naming(root: Path, words: Collection[str], paths: Collection[str]) -> list[str]:
    """Each commit that adds or edits a file which ever held one of `words`: its hash, then those files."""
    log = git(
        root, *_PLAIN_LOG, "--all", "--format=", "--name-only", "-z", f"-G{_whole(words)}", "--", *paths, check=False
    )
    files = [f":(literal){name}" for name in sorted(set(log.split("\0")) - {""})]
    if not files:
        return []
    log = git(
        root, *_PLAIN_LOG, "--all", "--full-history", "--diff-filter=AM", "--format=%x01%h", "--name-only", "--", *files
    )
    return [" ".join(entry.split()) for entry in log.split("\x01")[1:]]


def files_naming(root: Path, words: Collection[str]) -> list[str]:
    """The files in the working tree that hold one of `words`, without ignored ones."""
    found = git(root, "grep", "--untracked", "--files-with-matches", "-z", "-E", "-e", _whole(words), check=False)
    return sorted(set(found.split("\0")) - {""})


def _whole(words: Collection[str]) -> str:
    escaped = (re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", word) for word in sorted(words))
    return rf"(^|[^[:alnum:]_.-])({'|'.join(escaped)})\.?([^[:alnum:]_.-]|$)"
