"""Releases through the real commands, git and DVC."""

import shutil

import pytest
from tests.versions import scenes
from tests.versions.scenes import ASKED, add_incidents, cases, commit_all, digest, git_status, holders
from tests.workspaces import run

from casemill import Project

pytestmark = pytest.mark.slow
STAGES = ("migrate", "validate", "dedupe", "tag", "split", "freeze")


@pytest.fixture(scope="module")
def two_releases(tmp_path_factory):
    root = scenes.new_workspace(tmp_path_factory.mktemp("two releases [一]"))
    run(root.parent, "git", "init", "--bare", "origin.git")
    run(root, "git", "remote", "add", "origin", "../origin.git")
    add_incidents(root, "monday", "kettle", "lamp")
    scenes.write_case(root, "greeting", "hello")
    run(root, "casemill", "release", "v1")
    run(root, "dvc", "push")
    run(root, "casemill", "archive", "--purge", "--yes")
    add_incidents(root, "tuesday", "rug")
    scenes.add_slice_rule(root)
    run(root, "casemill", "release", "v2")
    run(root, "dvc", "push")
    run(root, "git", "push", "--follow-tags", "origin", "main")
    return root


@pytest.fixture
def root(two_releases, tmp_path):
    return scenes.copy_scene(two_releases, tmp_path / "scene")


@pytest.fixture
def digests(two_releases):
    found = {row["version"]: row["digest"] for row in Project(two_releases).versions()}
    assert len(set(found.values())) == 2
    return found


def fresh_clone(root):
    run(root.parent, "git", "clone", "origin.git", "clone")
    return root.parent / "clone"


def check_out(root, name, *options):
    run(root, "git", "checkout", name)
    done = run(root, "dvc", "repro", "--pull", *options)
    assert git_status(root) == ""
    if "--force" in options:
        assert all(f"Running stage '{stage}'" in done.stderr for stage in STAGES)
    return digest(root)


def test_a_fresh_clone_rebuilds_each_version(root, digests):
    clone = fresh_clone(root)

    assert check_out(clone, "v1", "--force") == digests["v1"]
    assert Project(clone).sql("SELECT case_id FROM cases")["case_id"].to_list() == ["greeting", "kettle", "lamp"]
    assert check_out(clone, "v2") == digests["v2"]
    assert check_out(clone, "v2", "--force") == digests["v2"]


def test_a_fresh_clone_pulls_the_branch_and_a_version_without_rebuilding(root, digests):
    clone = fresh_clone(root)
    run(clone, "git", "checkout", "v1")

    assert "Running stage" not in run(clone, "dvc", "repro", "--pull").stdout
    assert digest(clone) == digests["v1"]
    for name, version in (("v1", "v1"), ("main", "v2")):
        run(clone, "git", "checkout", name)
        run(clone, "dvc", "pull")
        assert (digest(clone), git_status(clone)) == (digests[version], "")


def test_in_place_a_tag_ignores_the_inbox_and_the_branch_reads_it(root, digests):
    add_incidents(root, "wednesday", "sofa")

    assert check_out(root, "v1") == digests["v1"]
    assert check_out(root, "v1", "--force") == digests["v1"]
    assert check_out(root, "v2") == digests["v2"]

    run(root, "git", "checkout", "main")
    run(root, "dvc", "repro")
    assert sorted(cases(root)) == ["greeting", "kettle", "lamp", "rug", "sofa"]


@pytest.mark.parametrize("name", ["v1", "main"])
def test_without_the_remote_no_dataset_is_written(root, name):
    clone = fresh_clone(root)
    shutil.rmtree(root.parent / "remote")
    run(clone, "git", "checkout", name)

    assert run(clone, "dvc", "repro", "--pull", status=None).returncode != 0
    assert not (clone / "data/dataset/cases.parquet").exists()


def test_a_truncated_batch_stops_the_build_and_fails_verify(root, digests):
    batch = next((root / "data/archive").glob("batch-*.parquet"))
    batch.write_bytes(batch.read_bytes()[:-100])

    assert f"{batch.name} is damaged" in run(root, "casemill", "build", status=2).stderr
    assert digest(root) == digests["v2"]
    assert batch.name in run(root, "casemill", "verify", status=1).stderr


def test_two_curators_archive_and_promote_on_two_branches(root):
    clone = fresh_clone(root)
    for workspace, name in ((root, "sofa"), (clone, "vase")):
        run(workspace, "git", "switch", "--create", name)
        add_incidents(workspace, name, name, reviewed=False)
        run(workspace, "casemill", "archive", "--purge", "--yes")
        run(workspace, "dvc", "repro", "--pull")
        run(workspace, "casemill", "promote", name, "--must-contain", "thirty days")
        commit_all(workspace, f"Promote {name}")
    run(clone, "dvc", "push")

    run(root, "git", "pull", "--no-rebase", "--no-edit", clone, "vase")
    run(root, "dvc", "repro", "--pull")

    assert sorted(cases(root)) == ["greeting", "kettle", "lamp", "rug", "sofa", "vase"]


def test_erase_reaches_every_build_and_the_reissues_check_out(root):
    before = cases(root, "v2")
    run(root, "casemill", "erase", "kettle", "--reason", "consent withdrawn", status=2)

    run(root, "casemill", "erase", "kettle", "--reason", "consent withdrawn", "--yes")

    assert holders(root.parent, ASKED["kettle"]) == []
    others = {name: row for name, row in before.items() if name != "kettle"}
    assert cases(root, "v2-r1") == others
    # On the branch, another case takes its place in the smoke set.
    assert cases(root) == others | {"lamp": others["lamp"] | {"smoke": True}}
    assert git_status(root) == ""
    run(root, "git", "push", "--follow-tags", "origin", "main")
    clone = fresh_clone(root)
    run(clone, "dvc", "pull")
    check_out(clone, "v1-r1", "--force")
    assert sorted(cases(clone)) == ["greeting", "lamp"]
    run(clone, "git", "checkout", "v1")
    assert "erase" in run(clone, "casemill", "rebuild", "v1", status=1).stderr
