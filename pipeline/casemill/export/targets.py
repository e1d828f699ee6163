"""Writes a selection of a dataset for another tool, stamped with its digest."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from casemill.export import huggingface, inspect_ai, jsonl, langfuse, promptfoo
from casemill.export.bundle import Bundle, Json
from casemill.store.cases import selection
from casemill.store.errors import CasemillError, suggest
from casemill.store.files import read_json, visible_files, write_json
from casemill.store.releases import dataset_folder
from casemill.store.workspace import Workspace

# Each fills the bundle's folder, and returns the directions for its README.
TARGETS: dict[str, Callable[[Bundle], str]] = {
    "jsonl": jsonl.write,
    "inspect": inspect_ai.write,
    "promptfoo": promptfoo.write,
    "langfuse": langfuse.write,
    "huggingface": huggingface.write,
}
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Export:
    folder: Path
    cases: int
    digest: str
    not_expressed: dict[str, int]
    """What the target cannot express, and in how many cases."""


def export(
    workspace: Workspace,
    target: str,
    out: Path,
    version: str | None,
    split: str,
    suite: str | None,
    slices: Sequence[str],
) -> Export:
    if target not in TARGETS:
        raise CasemillError(f"There is no export target {target}. {suggest(target, TARGETS)}")
    source = dataset_folder(workspace, version)
    digest = read_json(source / _MANIFEST)["digest"]
    filters = {"split": split, "suite": suite, "slices": list(slices)}
    where = selection(split=split, suite=suite, slices=slices)
    with TemporaryDirectory(prefix="export-", dir=workspace.local) as scratch:
        bundle = Bundle(source / "cases.parquet", where, version, digest, workspace.tools, Path(scratch))
        directions = TARGETS[target](bundle)
        if not bundle.count:
            raise CasemillError(
                f"No case is in {_described(filters)}. "
                'Try `--split all`, or see the slices with `casemill sql "SELECT * FROM coverage"`.'
            )
        _write_readme(bundle, _described(filters), directions)
        limits = dict(sorted(bundle.limits.items()))
        names = [path.relative_to(scratch).as_posix() for path in visible_files(bundle.folder)]
        about = {"target": target, "version": version, "digest": digest, "filters": filters, "cases": bundle.count}
        write_json(bundle.folder / _MANIFEST, about | {"not_expressed": limits, "files": names} | bundle.settings)
        _deliver(bundle.folder, out, [*names, _MANIFEST])
    return Export(out, bundle.count, digest, limits)


def _described(filters: Json) -> str:
    named = ((key, ", ".join(value) if isinstance(value, list) else value) for key, value in filters.items())
    return "; ".join(f"{key} {value}" for key, value in named if value)


def _write_readme(bundle: Bundle, filters: str, directions: str) -> None:
    limits = "".join(f"- {what} ({count:,} of the cases)\n" for what, count in sorted(bundle.limits.items()))
    # A target may have begun the file with a header of its own.
    with (bundle.folder / "README.md").open("a", encoding="utf-8") as readme:
        readme.write(
            f"# {bundle.name}\n\n{bundle.count:,} case(s) of the casemill dataset with the digest `{bundle.digest}` "
            f"({filters}).\n\n{directions}\n\n## What this target cannot express\n\n{limits or 'Nothing.'}".rstrip()
            + "\n"
        )


def _deliver(scratch: Path, out: Path, names: list[str]) -> None:
    """An earlier export is replaced whole, so that no holdout file outlives it. Nobody else's file is touched."""
    try:
        earlier = {str(name) for name in read_json(out / _MANIFEST)["files"]} | {_MANIFEST}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        earlier = set()
    if taken := [name for name in names if name not in earlier and (out / name).exists()]:
        raise CasemillError(f"{out / taken[0]} exists, and no export wrote it. Choose an empty folder for --out.")
    for path in visible_files(out) if earlier else ():
        if path.relative_to(out).as_posix() in earlier - set(names):
            path.unlink()
    for name in names:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(scratch / name, out / name)
