import json
import shlex
import sys

import pytest
import yaml
from tests.curate.desk import LONG_REPLY, decision_files
from tests.workspaces import build, run

from casemill.scrub.lists import hash_value
from casemill.store.errors import CasemillError


def filed(desk, name):
    fields = yaml.safe_load((desk.root / "data/cases/decisions" / name).read_text())
    return {key: value for key, value in fields.items() if key != "time"}


def editor(tmp_path, old, new):
    script = tmp_path / "editor.py"
    script.write_text(
        f"import pathlib, sys\npath = pathlib.Path(sys.argv[1])\ntext = path.read_text()\nassert {old!r} in text\n"
        f"path.write_text(text.replace({old!r}, {new!r}) if {old!r} else '')"
    )
    return {"EDITOR": shlex.join([sys.executable, str(script)])}


def test_promote_says_that_it_catches_and_writes_a_small_file(command, desk):
    said = command("promote", "refund", "--expect-tool", 'refund_order({"amount": 20})', "--risk", "high")

    assert "catches    yes" in said
    assert "user turn [2]" in said
    assert filed(desk, "refund--curator.yaml") == {
        "incident_id": "refund",
        "decision": "promote",
        "reviewer": "curator",
        "risk": "high",
        "expected_tools": [{"name": "refund_order", "arguments": {"amount": 20}}],
    }


def test_criteria_that_miss_are_said_to_and_a_dry_run_writes_nothing(command, desk):
    assert "catches    no" in command("promote", "window", "--must-contain", "ninety", "--dry-run", status=1)
    assert decision_files(desk.root) == []
    assert "window is held" in command("promote", "window", "--must-contain", "ninety", status=1)
    assert desk.show("window").status == "held"


def test_the_build_makes_of_each_decision_what_was_said_at_once(desk):
    desk.promote("refund", forbidden_tools=["refund_order"], behaviours=["refund-right"])
    desk.promote("window", must_contain=["ninety"])
    desk.promote("visa", expected_outcome="说明需要商务签证")
    desk.promote("A/b c", must_contain=["open"])
    desk.promote("disputed", start_from="bo")
    desk.reject("known", reason="The policy changed.")
    desk.retire("capital", "Not our field.")
    desk.allow("mail", "A made-up address.")
    desk.allow("twin-1", "Both are right.")
    desk.allow("twin-2", "Both are right.")
    said = {each.incident_id: (each.status, each.reason) for each in desk.queue(status="all", folded=False)}
    build(desk.root)

    assert {row[0]: row[1:] for row in desk.sql("SELECT incident_id, status, reason FROM incidents").rows()} == said
    assert set(desk.sql("FROM cases")["case_id"]) == {"refund", "visa", "disputed", "mail", "twin-1", "twin-2"}
    assert set(desk.sql("FROM held")["case_id"]) == {"window", "A/b c", "yes", "no"}


def test_a_dispute_must_be_settled_and_what_is_agreed_is_kept(command, desk):
    assert "ann and bo disagree on must_contain" in command("promote", "disputed", "--risk", "low", status=2)
    command("promote", "disputed", "--must-contain", "8 kg")

    fields = filed(desk, "disputed--curator.yaml")
    assert (fields["must_contain"], fields["risk"], fields["failure_layer"]) == (["8 kg"], "high", "retrieval")
    assert "private remark" not in json.dumps(fields)


def test_a_decision_replaces_a_colleagues_even_if_their_clock_ran_ahead(desk):
    (desk.root / "data/cases/ahead.yaml").write_text(
        "{incident_id: window, decision: reject, reviewer: bo, time: '2999-01-01T00:00:00Z', overrides: curator}"
    )

    decided = desk.promote("window", must_contain=["30 days"])

    assert (decided.decision.overrides, desk.show("window").status) == (["bo"], "promoted")


def test_two_curators_merge_without_conflict_and_their_clash_is_held(desk):
    def commit(branch, reviewer, words):
        run(desk.root, "git", "switch", "-c", branch, "main")
        desk.promote("window", must_contain=[words], reviewer=reviewer)
        run(desk.root, "git", "add", "data/cases")
        run(desk.root, "git", "commit", "-m", branch)

    run(desk.root, "git", "add", ".")
    run(desk.root, "git", "commit", "-m", "Start")
    commit("one", "Ann", "30 days")
    commit("two", "王芳", "60 days")
    run(desk.root, "git", "merge", "one", "-m", "Merge")

    assert "Ann and 王芳 disagree" in desk.show("window").reason
    assert desk.promote("window", start_from="王芳").assessment.status == "promoted"


def test_file_names_are_safe_and_differ_where_the_names_do(desk):
    for reviewer in ("ann", "Ann", "../ann", "ann.", "王芳", "李明", "a" * 300):
        desk.reject("A/b c", reviewer=reviewer)

    names = decision_files(desk.root)
    assert len({name.lower() for name in names}) == 7
    assert all(name.isascii() and len(name) < 160 and " " not in name for name in names)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--outcome", "Mail lee.marsh@gmail.com"], "expected_outcome holds what looks like personal data (EMAIL)"),
        (["--expect-tool", 'pay({"card": 4539148803436467})'], "expected_tools holds what looks like personal data"),
        (["--must-not-contain", LONG_REPLY], "repeats a message"),
        (["--must-contain", "x", "--behaviour", "refund-rite"], "Did you mean refund-right?"),
        (["--must-contain", "x", "--risk", "severe"], "risk: Input should be 'low', 'medium' or 'high'"),
        (["--must-contain", "x", "--consent", "False"], "casemill erase"),
        (["--expect-tool", "pay(order=1)"], 'name({"key": "value"})'),
        (["--risk", "high"], "Say what a good agent would have done"),
        ([], "Say what a good agent would have done"),
    ],
)
def test_a_bad_decision_is_refused_and_not_written(command, desk, flags, message):
    said = command("promote", "window", *flags, status=2)

    assert message in said
    assert "marsh" not in said
    assert decision_files(desk.root) == []


def test_refused_consent_cannot_be_overruled(desk):
    with pytest.raises(CasemillError, match="Consent was refused"):
        desk.promote("refused", must_contain=["x"], consent="terms")


def test_the_editor_gets_a_prefilled_file_whose_comments_stay_out_of_git(command, desk, tmp_path):
    command("promote", "known", env=editor(tmp_path, "- 30 days", "- 45 days"))

    text = (desk.root / "data/cases/decisions/known--curator.yaml").read_text()
    assert (yaml.safe_load(text)["must_contain"], yaml.safe_load(text)["risk"]) == (["45 days"], "low")
    assert "coat" not in text


def test_a_mistake_in_the_editor_loses_no_typing_and_an_emptied_file_cancels(command, desk, tmp_path):
    said = command("promote", "known", env=editor(tmp_path, "risk: low", "risk: tiny"), status=2)
    assert "line" in said
    assert "Your text is kept" in said
    command("promote", "known", env=editor(tmp_path, "risk: tiny", "risk: high"))
    assert filed(desk, "known--curator.yaml")["risk"] == "high"

    assert "emptied" in command("reject", "known", env=editor(tmp_path, "", ""), status=2)
    assert desk.show("known").status == "promoted"


def test_retire_needs_a_reason_and_a_case(command):
    assert "--reason" in command("retire", "known", status=2)
    assert "Give a reason" in command("retire", "known", "--reason", " ", status=2)
    assert "casemill reject" in command("retire", "window", "--reason", "Old", status=2)
    command("retire", "known", "--reason", "The policy changed")
    assert "retired by curator: The policy changed" in command("show", "known")


def test_retiring_a_group_names_its_cases_and_their_duplicates(desk):
    path, cases = desk.retire(f"group:{desk.show('capital').case.group_id}", "Not our field.")

    assert cases == [each["target"] for each in yaml.safe_load_all(path.read_text())] == ["capital", "capital-again"]


def test_allow_lifts_only_the_kind_of_hold_that_is_there(desk):
    group = desk.show("yes").hold.group
    path, cases = desk.allow(f"group:{group}", "Both are right.")

    assert (cases, yaml.safe_load(path.read_text())["hold"]) == (["no", "yes"], "conflict")
    assert desk.show("yes").hold is None
    with pytest.raises(CasemillError, match="ann and bo disagree"):
        desk.allow("disputed", "Fine.")


def test_a_conflict_is_back_when_the_decision_that_settled_it_is_taken_back(desk):
    path = desk.reject("twin-1").path
    assert desk.show("twin-1").status == "rejected"
    path.unlink()

    assert desk.show("twin-1").reason.startswith("Conflict")


def test_hash_prints_an_entry_for_each_line(command):
    assert command("hash", input="Lee Marsh\r\n王芳\n").split() == [hash_value("Lee Marsh"), hash_value("王芳")]
