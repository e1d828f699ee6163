import json

import pytest
from tests.versions import scenes
from tests.versions.scenes import failures, flip_a_byte

from casemill import Project
from casemill.stages import split
from casemill.store.dvc import md5_of
from casemill.store.tables import read_table, write_table
from casemill.store.version import VERSION


def test_a_rebuild_in_a_fresh_clone_passes_and_leaves_the_working_tree_alone(released):
    clone = scenes.clone(released, "clone")
    before = sorted((clone / "data").rglob("*"))

    checks = Project(clone).verify(rebuild=True, remote=True)

    assert [(each.check, each.ok) for each in checks] == [
        (name, True) for name in ("stored copy", "inputs", "tag", "remote", "rebuild", "files")
    ]
    assert sorted((clone / "data").rglob("*")) == before
    assert scenes.git_status(clone) == ""


@pytest.mark.parametrize(
    ("pattern", "failed"),
    [
        ("versions/v1/cases.parquet", [("v1", "stored copy")]),
        ("versions/v1/history.parquet", [("v1", "stored copy")]),
        ("versions/v1/manifest.json", [("v1", "stored copy")]),
        ("archive/batch-*.parquet", [("v1", "inputs"), ("archive", "files")]),
        ("archive/authored-*.zip", [("v1", "inputs"), ("archive", "files")]),
        ("archive/placements-*.parquet", [("archive", "files")]),
    ],
)
def test_one_changed_byte_is_found(released, pattern, failed):
    (path,) = (released / "data").glob(pattern)
    flip_a_byte(path)

    assert failures(released) == failed


@pytest.mark.parametrize(("store", "failed"), [("workspace/.dvc/cache", "inputs"), ("remote", "remote")])
def test_one_changed_byte_is_found_in_the_cache_and_the_remote(released, store, failed):
    md5 = md5_of(released / "data/versions/v1/cases.parquet")
    flip_a_byte(released.parent / store / "files/md5" / md5[:2] / md5[2:])

    assert failures(released, "v1", remote=True) == [("v1", failed)]


def test_a_manifest_edited_in_both_places_is_found_by_the_tag(released):
    for name in ("v1.json", "v1/manifest.json"):
        path = released / "data/versions" / name
        path.write_text(json.dumps(json.loads(path.read_text()) | {"released_by": "someone else"}))

    assert failures(released, "v1") == [("v1", "tag")]


def test_a_casemill_that_builds_something_else_names_the_one_to_install(released, monkeypatch):
    def other_split(workspace, run=split.run):
        counts, path = run(workspace), workspace.table("split", "placements")
        write_table(path, read_table(path).with_columns(smoke=False))
        return counts

    monkeypatch.setattr(split, "run", other_split)

    (failed,) = (each for each in Project(released).verify("v1", rebuild=True) if not each.ok)

    assert failed.check == "rebuild"
    assert f"casemill=={VERSION}" in failed.detail
