import json

import pytest
from tests.intake.inboxes import assistant, observation, read, script, user, without_place

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
STEP = observation("o", [user("Hi")], assistant("Yo"), traceId=TRACE)
JIRA = (
    "Summary,Issue key,Issue id,Reporter,Created,Description,Labels,Labels,Comment,Comment\n"
    "Wrong refund,SUP-12,1001,Ann,15/Mar/24 2:30 PM,Told [~ann] 90 days,bot,refund,1/Apr/24;ann;a;b,\n"
)
JIRA_IN_CHINESE = (
    "概要,问题关键字,问题ID,报告人,创建日期,描述,标签,标签,评论,评论\n"
    "Wrong refund,SUP-12,1001,Ann,15/三月/24 2:30 下午,Told [~ann] 90 days,bot,refund,1/四月/24;ann;a;b,\n"
)


@pytest.mark.parametrize("content", [JIRA, JIRA_IN_CHINESE.encode("gbk")], ids=["English", "Chinese"])
def test_a_jira_issue_is_an_incident_without_its_people(content):
    incident = read(content, timezone="Asia/Shanghai").incident

    assert (incident["incident_id"], incident["format"], incident["time"]) == (
        "SUP-12",
        "jira",
        "2024-03-15T14:30:00+08:00",
    )
    assert script(incident) == ["user: Wrong refund\n\nTold [someone] 90 days"]
    assert incident["metadata"] == {"tags": ["bot", "refund"]}
    assert {"name": "comment", "comment": "a;b", "source": "jira"} in incident["feedback"]
    assert "ann" not in str(incident).lower()


@pytest.mark.parametrize("heading", ["Key", "关键字", "问题键"])
def test_an_issue_of_jiras_spreadsheet_export_is_found_by_its_key(heading):
    found = read(JIRA.replace("Issue key", heading), "incident_id,risk\nSUP-12,low")

    id_of_its_text = read(JIRA.replace("Issue key", "Other")).incident["incident_id"]
    assert found.incident == read(JIRA).incident | {"incident_id": id_of_its_text, "aliases": ["SUP-12"]}
    assert [each["incident_id"] for each in found.annotations] == [id_of_its_text]


def test_a_key_that_is_no_issues_is_no_id():
    assert "billing" not in repr(read("Summary,Key\nWrong refund,billing").incident)


@pytest.mark.parametrize(
    "ticket",
    [
        JIRA.replace("90 days", f"见https://example.com/traces/{TRACE}?x=1"),
        f"Summary,Issue key,Custom field (Trace ID)\nWrong refund,SUP-12,{TRACE}",
    ],
)
def test_a_ticket_that_names_a_trace_joins_it_and_brings_its_annotations(ticket):
    found = read(ticket, [STEP], "incident_id,risk\nSUP-12,low")

    assert (script(found.incident), found.incident["ticket_ids"]) == (["user: Hi", "assistant: Yo"], ["SUP-12"])
    assert found.incident["time"].startswith("2026")
    assert found.annotations[0]["incident_id"] == TRACE


def test_a_ticket_about_two_traces_links_both_and_a_number_links_none():
    incidents = [{"id": each, "input": "Hi"} for each in ("inc-001", "inc-002", "12345")]

    found = read(incidents, "工单号,标题\nT1,inc-001 and inc-002 for order 12345")

    assert [incident.get("ticket_ids") for incident in found.incidents] == [None, ["T1"], ["T1"]]


def test_a_zendesk_admin_export():
    comment = {"body": "Still wrong", "plain_body": "Still wrong", "author_id": 1, "public": True}
    ticket = {"id": 4, "subject": "Bot", "description": "It lied", "requester": {"name": "Ann"}, "via": {}}

    found = read([ticket | {"comments": [comment], "satisfaction_rating": {"score": "bad"}}], "ticket,risk\n4,low")

    assert (found.incident["incident_id"], found.incident["signals"]) == ("zendesk-4", ["low_score"])
    assert [entry.get("comment") for entry in found.incident["feedback"]] == ["Bot\n\nIt lied", "Still wrong", None]
    assert len(found.annotations) == 1


def test_a_pagerduty_report():
    incident = read(
        "id,incident_number,description,service_name,created_on\nP1,7,Bot down,bot,2026-05-01T10:00:00-07:00"
    ).incident

    assert (incident["incident_id"], script(incident)) == ("pagerduty-7", ["user: Bot down"])


def answer(annotator, risk, **more):
    results = [
        {"from_name": "风险", "value": {"choices": [risk]}},
        {"from_name": "fix", "value": {"text": ["Say no."]}},
        {"from_name": "mood", "value": {"choices": ["curt", "late"]}},
    ]
    return {"completed_by": {"id": 1, "email": annotator}, "result": results, **more}


def test_the_three_label_studio_exports_agree_and_only_submitted_answers_count():
    others = [answer("c", "low", was_cancelled=True), answer("d", "low", reviews=[{"accepted": False}])]
    task = {"id": 1, "data": {"trace_id": TRACE}, "annotations": [answer("a", "高"), answer("b", "low"), *others]}
    task |= {"drafts": [answer("e", "low")], "predictions": [answer("f", "low")]}
    short = {"id": 1, "trace_id": TRACE, "annotation_id": 5, "fix": "Say no.", "mood": {"choices": ["curt", "late"]}}
    rows = [short | {"annotator": "a", "风险": "高"}, short | {"annotator": "b", "风险": "low"}]
    mood = '"{""choices"": [""curt"", ""late""]}"'
    sheet = "annotation_id,annotator,fix,id,mood,trace_id,风险\n"
    sheet += f"5,a,Say no.,1,{mood},{TRACE},高\n6,b,Say no.,1,{mood},{TRACE},low"

    shared = {"incident_id": TRACE, "expected_outcome": "Say no.", "labels": {"mood": ["curt", "late"]}}
    for content in (json.dumps([task]), json.dumps(rows), sheet):
        found = read(content, [STEP], columns={"fix": "expected_outcome"})
        assert list(map(without_place, found.annotations)) == [
            shared | {"reviewer": "a", "risk": "high"},
            shared | {"reviewer": "b", "risk": "low"},
        ]


def test_a_task_that_gives_nothing_says_why():
    tasks = [{"data": {"trace_id": TRACE}, "annotations": []}, {"data": {"x": 1}, "annotations": [answer("a", "low")]}]

    assert [reason[:28] for reason in read(tasks).reasons] == [
        "the task has no submitted an",
        "the task names no incident a",
    ]


def test_argilla_keeps_submitted_answers_only():
    flat = {"id": "x", "trace_id": TRACE, "risk.responses": ["high", "low"], "risk.suggestion": "low"}
    flat |= {"risk.responses.users": ["a", "b"], "risk.responses.status": ["submitted", "draft"]}

    assert list(map(without_place, read([flat], [STEP]).annotations)) == [
        {"incident_id": TRACE, "reviewer": "a", "risk": "high"}
    ]


def test_argillas_nested_export_counts_only_for_a_completed_record():
    record = {
        "id": "x",
        "fields": {"chat": [user("Hi"), assistant("Yo")]},
        "responses": {"risk": [{"value": "low", "user_id": "a"}]},
    }

    completed = read([record | {"status": "completed"}])

    assert (script(completed.incident), completed.annotations[0]["risk"]) == (["user: Hi", "assistant: Yo"], "low")
    assert "flatten=True" in read([record | {"status": "pending"}]).reasons[0]


def test_a_ticket_with_an_expected_result_annotates_itself_without_its_people():
    found = read(
        "Summary,Issue key,Reporter,Custom field (Expected Result),Custom field (Prompt)\nBug,SUP-1,Ann,Says 30,"
    )

    assert list(map(without_place, found.annotations)) == [{"incident_id": "SUP-1", "expected_outcome": "Says 30"}]
    assert script(found.incident) == ["user: Bug"]


def test_a_review_sheet_with_titles_annotates_the_incidents_of_its_ids():
    found = read("id,title,reviewer,risk\n7,Bad refund,Ann,low", [{"id": 7, "input": "Hi"}])

    assert (script(found.incident), found.annotations[0]["incident_id"]) == (["user: Hi"], "7")
