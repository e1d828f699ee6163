"""The main job, on public data."""

import shutil

import orjson
import pytest
from tests.workspaces import build

import casemill
from casemill.grading.grade import grade
from casemill.grading.scripted import play
from casemill.grading.trace import Trace
from casemill.grading.verdict import overall
from casemill.store.cases import read_cases

pytestmark = pytest.mark.shared


def rows(root, query):
    return casemill.Project(root).sql(query).rows()


def test_every_airline_incident_is_accounted_for(built_airline):
    assert rows(built_airline, "SELECT count(*), sum(tool_call_count)::INT FROM incidents") == [(200, 1164)]
    assert rows(built_airline, "SELECT count(*) FROM incidents WHERE status = 'pending'") == [(84,)]
    ends = "SELECT case_id FROM cases UNION ALL SELECT case_id FROM duplicates "
    ends += "UNION ALL SELECT case_id FROM held WHERE reason <> ''"
    annotated = rows(built_airline, "SELECT incident_id FROM annotations ORDER BY 1")
    assert len(annotated) == 116
    assert rows(built_airline, f"FROM ({ends}) ORDER BY 1") == annotated


def test_each_airline_case_catches_its_incident_and_can_be_passed(built_airline):
    recorded = dict(rows(built_airline, "SELECT incident_id, messages FROM incidents WHERE status = 'promoted'"))
    assert len(recorded) >= 80
    outcomes = {
        tuple(
            overall(grade(case, trace))
            for trace in (
                Trace(orjson.loads(recorded[case.case_id]), len(case.messages)),
                play(case),
                Trace([*case.messages, {"role": "assistant", "content": ""}], len(case.messages)),
            )
        )
        for case in read_cases(built_airline / "data/dataset/cases.parquet")
    }
    assert outcomes == {("fail", "pass", "fail")}


def test_the_examples_load_as_they_are(empty, shared_data):
    shutil.copytree(shared_data.parent / "examples", empty / "data", dirs_exist_ok=True, copy_function=shutil.copyfile)
    build(empty)
    assert rows(empty, "SELECT case_id FROM cases") == [("inc-001",), ("inc-002",), ("schedule_meeting",)]
    assert rows(empty, "SELECT status, messages FROM incidents WHERE incident_id = 'inc-003'") == [("rejected", "[]")]
    assert rows(empty, "FROM rejects") == []
