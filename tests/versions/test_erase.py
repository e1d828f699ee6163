import json
import shutil

import polars as pl
import pytest
from filelock import FileLock
from tests.versions import scenes
from tests.versions.scenes import ASKED, add_incidents, cases, commit_all, failures, holders, incident
from tests.workspaces import build, run, write_lines

from casemill import Project
from casemill.store.dvc import md5_of
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace


def erase(root, name="kettle", **options):
    return Project(root).erase(name, reason="consent withdrawn", **options)


def without(rows, name):
    return {key: row for key, row in rows.items() if key != name}


def test_the_text_is_gone_everywhere_and_the_other_cases_are_unchanged(released):
    before = cases(released, "v1")
    add_incidents(released, "tuesday", "sofa")
    Project(released).sheet(status="promoted")
    assert holders(released.parent / "remote", ASKED["kettle"])

    done = erase(released)

    assert holders(released.parent, ASKED["kettle"]) == []
    assert done.reissued == {"v1": "v1-r1"}
    assert cases(released, "v1-r1") == without(before, "kettle")
    assert sorted(cases(released)) == ["greeting", "lamp", "rug", "sofa"]
    assert sorted(path.name for path in (released / "data/inbox").glob("*day*")) == ["tuesday.csv", "tuesday.jsonl"]
    assert [(row["version"], row["status"]) for row in Project(released).versions()] == [
        ("v1", "withdrawn"),
        ("v1-r1", "released"),
    ]
    assert scenes.git_status(released) == ""
    assert failures(scenes.clone(released, "clone"), rebuild=True, remote=True) == []
    with pytest.raises(CasemillError, match=r"withdrawn.*v1-r1"):
        Project(released).sql("FROM cases", version="v1")


@pytest.mark.slow
def test_a_second_erase_and_a_next_release_stand_on_the_reissue(released):
    erase(released)
    assert erase(released, "lamp").reissued == {"v1-r1": "v1-r2"}
    add_incidents(released, "again", "kettle", "sofa")

    release = Project(released).release("v2")

    assert (release.parent, sorted(cases(released, "v2"))) == ("v1-r2", ["greeting", "rug", "sofa"])
    assert holders(released.parent, ASKED["kettle"]) == [released / "data/inbox/again.jsonl"]
    assert failures(released, rebuild=True) == []


@pytest.mark.slow
def test_only_versions_whose_inputs_held_it_are_reissued(released):
    add_incidents(released, "tuesday", "sofa", reviewed=False)
    second = Project(released).release("v2")

    assert erase(released, "sofa").reissued == {"v2": "v2-r1"}
    assert Project(released).versions()[-1]["digest"] == second.digest
    assert holders(released.parent, ASKED["sofa"]) == []


@pytest.mark.parametrize("name", ["rug", "twin"])
@pytest.mark.slow
def test_a_reissue_rebuilds_when_the_incident_had_a_duplicate(released, name):
    add_incidents(released, "tuesday", incident("twin", input=ASKED["rug"]))
    Project(released).release("v2")
    before = cases(released, "v2")

    erase(released, name)

    expected = without(before, "rug") | (
        {"rug": before["rug"] | {"origins": ["incident:rug"]}} if name == "twin" else {}
    )
    assert cases(released, "v2-r1") == expected
    assert failures(released, "v2-r1", rebuild=True) == []


@pytest.mark.slow
def test_decisions_are_removed_and_their_commits_listed(released):
    Project(released).reject("kettle", reason="it was descaled")
    commit_all(released, "Reject one")
    commit = run(released, "git", "rev-parse", "--short", "HEAD").stdout.strip()
    (released / "notes.md").write_text("See kettle for an example.")

    done = erase(released)

    assert [line.split()[0] for line in done.commits] == [commit]
    assert done.left_files == ["notes.md"]
    assert list((released / "data/cases").rglob("*kettle*")) == []


@pytest.mark.slow
def test_runs_lose_its_trials_and_keep_the_others(released):
    trials = [
        {"case_id": name, "messages": json.dumps([{"role": "user", "content": ASKED[name]}])}
        for name in ("kettle", "lamp")
    ]
    journal, results = released / "data/runs/a/journal.jsonl", released / "data/runs/a/results.parquet"
    write_lines(journal, trials)
    journal.write_text(journal.read_text() + json.dumps(trials[0])[:-4])
    pl.DataFrame(trials).write_parquet(results)
    (released / ".casemill/runs").mkdir()
    with FileLock(released / ".casemill/runs/a.lock"), pytest.raises(CasemillError, match="run a is in progress"):
        erase(released)

    erase(released)

    assert pl.read_parquet(results).to_dicts() == pl.read_ndjson(journal).to_dicts() == trials[1:]


@pytest.mark.slow
def test_another_workspace_with_the_same_id_keeps_its_objects(released):
    other = scenes.new_workspace(released.parent / "other")
    (other / ".dvc/config").write_text((other / ".dvc/config").read_text().replace("../../remote", "../../../remote"))
    add_incidents(other, "export", incident("kettle", input=ASKED["vase"]))
    Project(other).release("v1")
    scenes.quick_dvc(Workspace(other), "commit", "--force")
    scenes.push(other)
    theirs = holders(released.parent / "remote", ASKED["vase"])

    done = erase(released)

    assert holders(released.parent / "remote", ASKED["vase"]) == theirs
    assert len(done.left_objects) >= len(theirs) > 2
    assert failures(other, remote=True) == []


@pytest.mark.slow
def test_what_a_stale_clone_pushes_back_is_noticed_and_erased_again(released):
    stale = shutil.copytree(released, released.with_name("stale"))
    erase(released)
    add_incidents(stale, "tuesday", "sofa")
    build(stale)
    scenes.quick_dvc(Workspace(stale), "commit", "--force")
    scenes.push(stale)

    assert failures(released) == [("erased", "gone")]
    assert erase(released).reissued == {}
    assert holders(released.parent / "remote", ASKED["kettle"]) == []
    assert failures(released) == []


@pytest.mark.slow
def test_a_stale_clone_is_cleaned_by_pulling_and_erasing_again(released):
    stale = shutil.copytree(released, released.with_name("stale"))
    erase(released)
    run(stale, "git", "pull", "--quiet", "--tags", released, "main")
    assert failures(stale) == [("erased", "gone")]

    erase(stale)

    assert holders(released.parent, ASKED["kettle"]) == []


@pytest.mark.slow
def test_a_version_that_a_stale_clone_released_is_reissued_after_the_merge(released):
    stale = shutil.copytree(released, released.with_name("stale"))
    erase(released)
    add_incidents(stale, "tuesday", "sofa")
    Project(stale).release("v2")
    scenes.push(stale)
    run(released, "git", "pull", "--no-rebase", "--no-edit", stale, "main")

    assert erase(released).reissued == {"v2": "v2-r1"}

    assert sorted(cases(released, "v2-r1")) == ["greeting", "lamp", "rug", "sofa"]
    assert failures(released, "v2-r1", rebuild=True) == []


@pytest.mark.slow
def test_the_commit_of_an_erase_explains_no_edit(released):
    scenes.write_case(released, "greeting", "goodbye")
    erase(released)

    with pytest.raises(CasemillError, match="greeting: changed"):
        Project(released).release("v2")


@pytest.mark.slow
def test_an_unmerged_branch_that_would_lose_other_incidents_stops_it(released):
    run(released, "git", "switch", "--create", "side")
    add_incidents(released, "tuesday", "sofa", "vase")
    Project(released).archive(purge=True)
    commit_all(released, "Archive more")
    run(released, "git", "switch", "main")

    with pytest.raises(CasemillError, match="Merge or delete that branch"):
        erase(released, "sofa")


def test_nothing_is_touched_if_the_user_declines_the_id_is_unknown_or_the_remote_is_away(released):
    def decline(_):
        raise CasemillError("declined")

    before = holders(released, ASKED["kettle"])
    with pytest.raises(CasemillError, match="declined"):
        erase(released, confirm=decline)
    with pytest.raises(CasemillError, match="no incident teapot"):
        erase(released, "teapot")
    with pytest.raises(CasemillError, match="casemill retire greeting"):
        erase(released, "greeting")
    (released.parent / "remote").rename(released.parent / "unmounted")
    with pytest.raises(CasemillError, match="Cannot reach"):
        erase(released)

    assert scenes.git_status(released) == ""
    assert set(holders(released, ASKED["kettle"])) >= set(before)


@pytest.mark.slow
def test_an_object_that_a_killed_push_left_empty_is_pushed_again(released):
    md5 = md5_of(next((released / "data/archive").glob("placements-*.parquet")))
    stub = released.parent / "remote/files/md5" / md5[:2] / md5[2:]
    stub.unlink()
    stub.touch(0o444)

    erase(released)

    assert md5_of(stub) == md5
