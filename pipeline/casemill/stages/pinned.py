"""The stages as a release runs them: on pinned inputs, which are scrubbed already."""

import sys
from contextlib import suppress

from casemill.stages.table import STAGES, run_stage
from casemill.store.batches import archived
from casemill.store.dvc import md5_of
from casemill.store.errors import CasemillError
from casemill.store.lock import locked
from casemill.store.releases import find_release, manifest_path
from casemill.store.workspace import Workspace
from casemill.versions import pins
from casemill.versions.pipeline import scratch_folder
from casemill.versions.publish import copy


def build_pinned(pinned: Workspace) -> None:
    for name in STAGES[STAGES.index("scrub") + 1 : STAGES.index("freeze") + 1]:
        print(f"Running stage '{name}' on the pinned inputs", file=sys.stderr)
        run_stage(pinned, name)
        if name == "split":
            for placements in archived(pinned, pins.FIXED_PLACEMENTS):
                copy(placements, pinned.table("split", "placements"))


def run(workspace: Workspace, name: str) -> None:
    """Rebuild a version into data/dataset. Its tag's dvc.yaml calls this."""
    release = find_release(workspace, name)
    with locked(workspace), scratch_folder(workspace) as scratch:
        cases = pins.rebuild(workspace, release, scratch, build_pinned)
        stored, md5 = workspace.versions / name / "cases.parquet", release.files["cases.parquet"]
        if md5_of(cases) != md5:
            # The same content in other bytes, as another PyArrow writes it, would dirty the tag's dvc.lock.
            with suppress(CasemillError):
                cases = pins.obtain(workspace, {stored: md5}, scratch)[stored]
        copy(cases, workspace.dataset / "cases.parquet")
        copy(manifest_path(workspace, name), workspace.dataset / "manifest.json")
    print(f"Rebuilt {name}: digest {release.digest}", file=sys.stderr)
