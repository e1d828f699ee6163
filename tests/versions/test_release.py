import json
from unittest.mock import Mock

import pytest
from tests.versions import scenes
from tests.versions.scenes import ASKED, add_incidents, cases, commit_all, git_status, incident, write_case
from tests.workspaces import run

from casemill import Project
from casemill.dataset.validate import incidents
from casemill.store.errors import CasemillError


def retired(root):
    return Project(root).diff("v1", "v2").cases.filter(change="retired").rows()


def test_a_release_is_the_current_dataset_with_a_manifest_a_card_and_a_tag(first_release):
    manifest = json.loads((first_release / "data/versions/v1/manifest.json").read_text())
    card = (first_release / "data/versions/v1.md").read_text()

    assert cases(first_release, "v1") == cases(first_release)
    assert manifest["digest"] == scenes.digest(first_release)
    assert (manifest["format_version"], manifest["parent"], manifest["counts"]["cases"]) == (1, None, 4)
    assert sorted(name.partition("-")[0] for name in manifest["inputs"]) == ["authored", "batch"]
    assert all(line in card for line in ("| incident | 3 |", "| returns-owner | 3 |", "| language:en | 4 |", "4 added"))
    assert run(first_release, "git", "tag", "--merged").stdout == "v1\n"
    assert git_status(first_release) == ""


@pytest.mark.parametrize("purge", [False, True])
def test_a_release_judges_each_incident_once_whatever_is_cached(released, monkeypatch, purge):
    Project(released).archive(purge=purge)
    add_incidents(released, "tuesday", "sofa")
    assess = Mock(wraps=incidents.assess)
    monkeypatch.setattr(incidents, "assess", assess)

    Project(released).release("v2")

    assert sorted(call.args[0]["incident_id"] for call in assess.call_args_list) == ["kettle", "lamp", "rug", "sofa"]
    assert cases(released, "v2") == cases(released)


def test_only_casemills_files_are_committed_even_without_a_gitignore(released):
    (released / ".gitignore").write_text("")
    for name in ("staged.txt", "untracked.txt", "data/notes.txt"):
        (released / name).write_text("mine")
    run(released, "git", "add", "staged.txt")
    add_incidents(released, "tuesday", "sofa")
    (released / "data/cases/export.csv").write_text(ASKED["vase"])

    Project(released).release("v2")

    assert ".txt" not in run(released, "git", "log", "--all", "--name-only").stdout
    assert "A  staged.txt" in git_status(released)
    assert [words for words in ASKED.values() if released / ".git" in scenes.holders(released, words)] == []


@pytest.mark.parametrize("name", ["v1", "V1", "main", "current", "../v2", "v 2", "v2.json", "-v2", "v2.", "版本", ""])
def test_a_used_or_unfit_name_is_refused(first_release, name):
    with pytest.raises(CasemillError, match=r"already used|cannot name a version"):
        Project(first_release).release(name)


def test_changes_that_follow_from_rules_need_no_reason(released):
    scenes.add_slice_rule(released)
    add_incidents(released, "tuesday", "sofa", incident("twin", input=ASKED["rug"]))

    Project(released).release("v2")

    diff = Project(released).diff("v1", "v2")
    details = {(row["case_id"], row["field"]): row for row in diff.details()}
    assert diff.counts == {"added": 1, "changed": 4, "retired": 0}
    assert details["rug", "origins"]["after"] == ["incident:twin"]
    assert details["lamp", "slices"] == {
        "case_id": "lamp",
        "change": "changed",
        "field": "slices",
        "before": [],
        "after": ["size:small"],
        "author": "curator",
        "reason": "by rule: slices",
    }
    assert ("size:small", 0, 5, 5) in diff.slices.rows()
    assert Project(released).sql("SELECT version, count(*) FROM case_history GROUP BY 1 ORDER BY 1").rows() == [
        ("v1", 4),
        ("v2", 5),
    ]


def test_an_unexplained_change_is_refused_and_leaves_nothing_behind(released):
    write_case(released, "greeting", "goodbye")
    add_incidents(released, "tuesday", "sofa")

    with pytest.raises(CasemillError, match="greeting: changed in success_criteria"):
        Project(released).release("v2")
    assert git_status(released) == " M data/cases/greeting.yaml\n"

    Project(released).release("v2", reason="the shop is closing")
    (row,) = (row for row in Project(released).diff("v1", "v2").details() if row["change"] == "changed")
    assert list(row.values())[2:] == [
        "success_criteria[0].contains",
        ["hello"],
        ["goodbye"],
        "curator",
        "the shop is closing",
    ]


def test_reasons_come_from_rulings_decisions_and_commits(released):
    project = Project(released)
    project.retire("kettle", "kettles are no longer sold", reviewer="buyer")
    project.reject("lamp", reason="the fridge was at fault", reviewer="electrician")
    (released / "data/cases/greeting.yaml").unlink()
    commit_all(released, "Drop the greeting")
    commit = run(released, "git", "rev-parse", "--short", "HEAD").stdout.strip()

    project.release("v2")

    assert retired(released) == [
        ("greeting", "retired", [], "curator", f"Drop the greeting ({commit})"),
        ("kettle", "retired", [], "buyer", "kettles are no longer sold"),
        ("lamp", "retired", [], "electrician", "the fridge was at fault"),
    ]


def test_a_commit_does_not_explain_a_later_edit(released):
    write_case(released, "greeting", "hi")
    commit_all(released, "Be less formal")
    write_case(released, "greeting", "goodbye")

    with pytest.raises(CasemillError, match="greeting: changed"):
        Project(released).release("v2")


def test_a_case_that_becomes_held_is_named_with_its_hold(released):
    (released / "data/inbox/second.csv").write_text("incident_id,reviewer,decision\nrug,weaver,reject\n")

    with pytest.raises(CasemillError, match="rug: now held"):
        Project(released).release("v2")


def test_a_pull_request_diff_shows_no_conversation_and_no_markup(released):
    case = released / "data/cases/greeting.yaml"
    case.write_text(case.read_text().replace("Say the greeting word", "Whisper it"))
    Project(released).release("v2", reason="a | <b>softer</b> tone")

    markdown = run(released, "casemill", "diff", "v1", "v2", "--format", "markdown").stdout

    assert (
        r"| greeting | changed | goal | (not shown) | (not shown) | curator | a \| \<b\>softer\</b\> tone |" in markdown
    )
    assert "Whisper" not in markdown


def test_a_rebase_leaves_the_branch_reading_the_inbox(released):
    pipeline = (released / "dvc.yaml").read_text()
    run(released, "git", "switch", "--create", "upstream")
    (released / "notes.txt").write_text("meanwhile")
    commit_all(released, "Take notes")
    run(released, "git", "switch", "main")
    Project(released).release("v2")

    run(released, "git", "rebase", "upstream")

    assert (released / "dvc.yaml").read_text() == pipeline


def test_nothing_is_released_at_a_tag(released):
    run(released, "git", "checkout", "v1")

    with pytest.raises(CasemillError, match="tag is checked out"):
        Project(released).release("v2")
