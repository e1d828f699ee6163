"""Commits and tags of casemill's own files, made without touching the working tree or what the user has staged."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from casemill.store.errors import CasemillError
from casemill.store.git import git, resolve
from casemill.store.workspace import Workspace

PIN_SUBJECT = "Pin the inputs of"
ERASE_SUBJECT = "Erase the incident"
CASE_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".md")
# Hosts refuse a push that holds a much larger file.
LARGEST_COMMITTED_BYTES = 50_000_000

# Patterns, and not folders, so that no message is committed even where .gitignore is damaged.
_OWN_FILES = (
    *("dvc.yaml", "dvc.lock", "params.yaml", ".gitignore", ".gitattributes", ".dvcignore"),
    *(".dvc/config", ".dvc/.gitignore", "data/spec.yaml", "data/tools.yaml", "data/gate.yaml"),
    *(f"data/{folder}/.gitkeep" for folder in ("inbox", "cases", "archive", "versions")),
    *(f"data/cases/*{suffix}" for suffix in CASE_SUFFIXES),
    *("data/legacy/*", "data/calibration/*.json", "data/archive/*.dvc", "data/archive/erased-*.yaml"),
    *("data/versions/*.dvc", "data/versions/*.json", "data/versions/*.md"),
)


class Tag(NamedTuple):
    name: str
    message: str
    files: Mapping[str, str | None]
    """How its tree differs from the branch's: a file's text, or None for a file that it lacks."""


def check_can_commit(workspace: Workspace) -> str:
    """The name that commits will bear."""
    root = workspace.root
    git(root, "rev-parse", "--git-dir")
    if not git(root, "symbolic-ref", "--quiet", "HEAD", check=False):
        raise CasemillError("No branch is checked out, so the commit would be lost. Run `git switch BRANCH` first.")
    if resolve(root, "MERGE_HEAD") or git(root, "ls-files", "--unmerged"):
        raise CasemillError("A git merge is unfinished. Commit or abort it first.")
    author, committer = (git(root, "var", f"GIT_{role}_IDENT", check=False) for role in ("AUTHOR", "COMMITTER"))
    if not author or not committer:
        raise CasemillError("git does not know who you are. Set user.name and user.email with `git config`.")
    return author.partition(" <")[0]


def own_files(workspace: Workspace) -> tuple[list[str], list[str]]:
    """The files to commit, deleted ones included, and those left out: too large, or a repository of their own."""
    tracked, new = (
        _own(git(workspace.root, "ls-files", "-z", *options)) for options in ([], ["--others", "--exclude-standard"])
    )
    committed = _own(git(workspace.root, "ls-tree", "-rz", "--name-only", "HEAD", check=False))
    unfit = {
        name for name in new if name.endswith("/") or (workspace.root / name).lstat().st_size > LARGEST_COMMITTED_BYTES
    }
    return sorted((tracked | committed | new) - unfit), sorted(unfit)


def commit(workspace: Workspace, message: str, tags: list[Tag]) -> None:
    """Commit casemill's files. The branch and the tags move together, or not at all.

    Each tag is a side commit. The branch merges it, so that `git push --follow-tags` and `git pull` carry it, but
    only after a commit that takes its changes back, so that a rebase cannot leave them on the branch.
    """
    root, head = workspace.root, resolve(workspace.root, "HEAD")
    index = workspace.local / "index"
    index.unlink(missing_ok=True)
    env = {"GIT_INDEX_FILE": str(index)}
    git(root, "read-tree", head or "--empty", env=env)
    stage_own_files(workspace, env)
    tree = git(root, "write-tree", env=env)
    if not tags and tree == resolve(root, "HEAD^{tree}"):
        return

    def new_commit(tree: str, message: str, *parents: str | None) -> str:
        return git(root, "commit-tree", tree, *(f"-p{each}" for each in parents if each), stdin=message)

    side, updates = head, []
    for tag in tags:
        side = new_commit(_changed_tree(workspace, tree, tag.files, env), f"{PIN_SUBJECT} {tag.name}\n", side)
        tagger = git(root, "var", "GIT_COMMITTER_IDENT")
        text = f"object {side}\ntype commit\ntag {tag.name}\ntagger {tagger}\n\n{tag.message}\n"
        updates.append(f"create refs/tags/{tag.name} {git(root, 'mktag', stdin=text)}\n")
    parents = [head, new_commit(tree, "Read the inbox again\n", side)] if tags and head else [side]
    tip = new_commit(tree, f"{message}\n", *parents)
    updates.append(f"update HEAD {tip} {head or '0' * len(tip)}\n")
    # Without `commit`, git drops a list that was cut short.
    transaction = "".join(["start\n", *updates, "commit\n"])
    git(root, "update-ref", "-m", message.partition("\n")[0], "--stdin", stdin=transaction)


def stage_own_files(workspace: Workspace, env: Mapping[str, str] | None = None) -> None:
    names = "".join(f"{name}\0" for name in own_files(workspace)[0])
    git(workspace.root, "update-index", "--add", "--remove", "-z", "--stdin", env=env, stdin=names)


def _changed_tree(workspace: Workspace, tree: str, files: Mapping[str, str | None], env: Mapping[str, str]) -> str:
    root = workspace.root
    entries = [
        f"0 {'0' * len(tree)}\t{name}\0"
        if text is None
        else f"100644 {git(root, 'hash-object', '-w', '--stdin', stdin=text)}\t{name}\0"
        for name, text in files.items()
    ]
    git(root, "read-tree", tree, env=env)
    git(root, "update-index", "-z", "--index-info", env=env, stdin="".join(entries))
    return git(root, "write-tree", env=env)


def _own(listing: str) -> set[str]:
    return {name for name in listing.split("\0") if any(fnmatchcase(name.lower(), pattern) for pattern in _OWN_FILES)}
