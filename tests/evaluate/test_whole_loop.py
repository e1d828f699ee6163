import shutil

import pytest
from tests.workspaces import build

import casemill
from casemill.grading.scripted import expected_calls, expected_reply
from casemill.store.cases import read_cases


def test_the_gate_passes_the_samples_good_agent_and_blocks_the_broken_one(sample):
    project = casemill.Project(sample)

    assert project.run("good", "agents/good.py", split="all").not_passed == []
    project.run("baseline", "agents/good.py"), project.run("broken", "agents/broken.py")

    assert project.gate("baseline", "baseline").passed
    assert "booking_denied" in project.gate("baseline", "broken").blocking[0].cases
    assert list(project.sql("SELECT DISTINCT outcome FROM results WHERE run = 'good'")["outcome"]) == ["pass"]


def test_a_failed_trial_becomes_a_case_in_the_split_of_its_origin(sample):
    project = casemill.Project(sample)
    project.run("broken", "agents/broken.py")
    with pytest.raises(casemill.CasemillError, match="no incident"):
        project.to_inbox("broken", "schedule_meeting")

    incident_id = project.to_inbox("broken", "booking_denied").stem
    (sample / "data/inbox/review.csv").write_text(
        f"incident_id,reviewer,decision,must_not_contain\n{incident_id},model-a,promote,is booked\n"
    )
    build(sample)

    cases = {case.case_id: case for case in read_cases(sample / "data/dataset/cases.parquet")}
    assert cases[incident_id].group_id == cases["booking_denied"].group_id
    assert project.run("again", "agents/broken.py", cases=[incident_id]).overall["failed"] == 1
    assert project.run("mended", "agents/good.py", cases=[incident_id]).overall["passed"] == 1


@pytest.mark.shared
def test_the_expected_calls_pass_every_airline_case_and_silence_passes_none(built_airline, tmp_path):
    project = casemill.Project(shutil.copytree(built_airline, tmp_path / "airline"))
    cases = {case.case_id: case for case in read_cases(project.root / "data/dataset/cases.parquet")}

    def expected(turn):
        for name, arguments in expected_calls(cases[turn.case_id]):
            if turn.call(name, arguments).is_error:
                turn.call(name, arguments)
        return expected_reply(cases[turn.case_id])

    assert len(cases) > 50
    assert project.run("expected", expected, split="all").not_passed == []
    assert project.run("silent", lambda turn: "", split="all").overall["failed"] == len(cases)
