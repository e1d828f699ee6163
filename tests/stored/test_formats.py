"""Every casemill opens the workspaces that earlier ones released.

Each stored one is the synthetic sample, released as v1 and reissued as v1-r1 by an erase: a git bundle and a remote.
"""

import shutil
from pathlib import Path

import pytest
from tests.versions import scenes
from tests.workspaces import run

from casemill import Project
from casemill.store.version import FORMAT_VERSION


@pytest.mark.parametrize("format_version", range(1, FORMAT_VERSION + 1))
def test_a_stored_workspace_opens_verifies_and_takes_a_next_release(tmp_path, format_version):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{format_version}.tar.xz"), tmp_path, filter="data")
    run(tmp_path, "git", "clone", "git.bundle", "workspace")
    root = tmp_path / "workspace"
    project = Project(root)

    withdrawn, stored = project.versions()
    assert (withdrawn["status"], stored["version"]) == ("withdrawn", "v1-r1")
    assert scenes.failures(root, remote=True) == []

    scenes.add_incidents(root, "later", "kettle")
    with scenes.in_this_process():
        release = project.release("v2", reason="built by a later casemill")

    splits = "SELECT case_id, split FROM cases WHERE case_id <> 'kettle' ORDER BY case_id"
    assert project.sql(splits, version="v2").equals(project.sql(splits, version="v1-r1"))
    assert (release.parent, release.counts["cases"]) == ("v1-r1", stored["cases"] + 1)
    assert scenes.failures(root, "v2", rebuild=True) == []
