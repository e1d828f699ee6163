import datetime
import io

import pytest
import xlsxwriter
from tests.intake.inboxes import read, without_place

from casemill.intake import values
from casemill.intake.times import iso_time
from casemill.intake.unusable import Unusable
from casemill_schemas.params.intake import IntakeParams

CLEAN = "incident_id,reviewer,decision,risk,expected_outcome,failed_turn\n007,王芳,promote,high,退款政策应为30天,2\n"


def annotation(**cells):
    found = read([{"incident_id": "a", **cells}])
    assert not found.rejects
    return without_place(found.waiting[0])


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("gbk", "utf-16", "utf-16-le", "utf-8-sig")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,,,,\n", ",,\n")),
        "Review of May,,,,,\nReviewer:,me,,,,\n,,,,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN,
        CLEAN.replace("incident_id", " Incident ID").replace("risk", "RISK (low/high)").replace("high,", " High ,"),
        "事件编号,审核人,决定,风险等级,期望结果,失败轮次\n007,王芳,采纳,高,退款政策应为30天,第2轮\n".encode("gbk"),
        CLEAN.replace(",2\n", ",2.0\n").replace("007", "'007"),
    ],
    ids=range(19),
)
def test_a_sheet_as_people_save_it_reads_like_the_clean_one(content):
    assert read(content).without_places() == read(CLEAN).without_places()
    assert read(content).waiting[0]["incident_id"] == "007"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("José", "cp1252"),
        ("it’s €3", "cp1252"),
        ("高", "gbk"),
        ("张三", "gbk"),
        ("30 °C", "cp1252"),
        ("Müller", "cp1252"),
        ("やまだ たろう", "cp932"),
    ],
)
def test_one_word_among_much_ascii_is_decoded(name, encoding):
    sheet = "incident_id,reviewer,risk\n" + "a,Ann,low\n" * 300 + f"b,{name},low\n" * 30

    assert read(sheet.encode(encoding)).waiting[1]["reviewer"] == name


def test_a_workbook_for_experts_skips_context_and_unanswered_rows():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 0, ["incident_id", "context: input", "reviewer", "risk", "failed_turn", "consent", "time"])
        sheet.write_row(2, 0, [12345678901, "secret", "Ann", "Low", 2, False])
        sheet.write_datetime(2, 6, datetime.datetime(2026, 3, 4, 9, 30), book.add_format({"num_format": "d/m/yy h:mm"}))
        sheet.write_row(3, 0, ["b", "secret", "Ann"])
        book.add_worksheet().write_row(0, 0, ["risk", "how much harm it does"])

    found = read(buffer.getvalue())

    answers = {
        "reviewer": "Ann",
        "risk": "low",
        "failed_turn": 2,
        "consent": False,
        "time": "2026-03-04T09:30:00+00:00",
    }
    assert found == ([], [], [{"incident_id": "12345678901", **answers, "file": "file0", "line": 3}], [])


@pytest.mark.parametrize(
    ("cell", "tools"),
    [
        ("a; b", [{"name": "a"}, {"name": "b"}]),
        ("a，b()", [{"name": "a"}, {"name": "b"}]),
        ("[a, b]", [{"name": "a"}, {"name": "b"}]),
        ('["a", {"name": "b", "args": {"x": 1}}]', [{"name": "a"}, {"name": "b", "arguments": {"x": 1}}]),
        ("{“name”: “a”}", [{"name": "a"}]),
        ("[{'name': 'a', 'arguments': '{\"x\": true}'}]", [{"name": "a", "arguments": {"x": True}}]),
        ("none", []),
    ],
)
def test_tools_as_people_type_them(cell, tools):
    assert annotation(expected_tools=cell)["expected_tools"] == tools


def test_lists_split_at_semicolons_and_formulas_lose_their_guard():
    cells = {
        "must_contain": "$1,000; 30 days",
        "must_not_contain": "'-5",
        "slices": "topic：a, b, lang:zh",
        "Tone": "rude",
    }

    assert annotation(**cells) == {
        "incident_id": "a",
        "must_contain": ["$1,000", "30 days"],
        "must_not_contain": ["-5"],
        "slices": ["topic:a, b", "lang:zh"],
        "labels": {"Tone": "rude"},
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,secret,,,", "risk must be one of: low, medium, high"),
        ('a,,"[{""name"": secret]",,', "expected_tools: not valid JSON"),
        ("a,,,01/02/2026,", "date_order"),
        ("a,low,,,,secret", "more cells than the header"),
        ('a,low,"secret,,', "quote"),
        ("1.23457E+17,low,,,", "rounded the id"),
        ("Total,low,,,", "totals"),
        ("a,,不要调用工具,,", "write names"),
        (",low,,,", "no incident_id"),
        ("a,,,,secret", "dimension:value"),
    ],
)
def test_a_bad_row_names_its_cause_and_the_others_are_read(row, cause):
    found = read(f"incident_id,risk,expected_tools,time,slices\nb,low,,,\n{row}\n")

    assert [(reject["line"], cause in reject["reason"]) for reject in found.rejects] == [(3, True)]
    assert len(found.waiting) == 1
    assert "secret" not in str(found.rejects)


@pytest.mark.parametrize(
    "cell",
    ["no", "No.", "FALSE", "0", 0, 0.0, "n", "否", "不同意", "未授权", "none",
     "not given", "no consent", "opted out",
     "withdrawn on 3 May",
     "didn't agree", "FALSCH", "flase", "ＮＯ", "✗", "consent_denied", ["yes", "no"]],
)  # fmt: skip
def test_a_refusal_is_never_a_basis(cell):
    assert values.consent(cell) is False


@pytest.mark.parametrize(
    ("cell", "consent"),
    [
        ("Yes", True),
        (1, True),
        ("是", True),
        ("unknown", None),
        ("N/A", None),
        ("Terms, clause no. 4", "Terms, clause no. 4"),
        ("用户协议", "用户协议"),
    ],
)
def test_other_consents(cell, consent):
    assert values.consent(cell) == consent


def test_a_refusal_holds_although_its_row_is_rejected():
    found = read("incident_id,risk,consent\na,huge,no")

    assert ([without_place(each) for each in found.waiting], len(found.rejects)) == (
        [{"incident_id": "a", "consent": False}],
        1,
    )


@pytest.mark.parametrize(
    "cell",
    ["2024-03-15T14:30:00+08:00", "2024/3/15 14:30", "15.03.2024 14:30", "3/15/2024 2:30 PM", "15/Mar/24 2:30 PM",
     "15/三月/24 2:30 下午",
     "15/3月/24 2:30 下午", "2024年3月15日 下午2:30", "March 15, 2024 14:30 GMT+8", "45366.6041666667"],
)  # fmt: skip
def test_spellings_of_one_time(cell):
    assert iso_time(cell, IntakeParams(timezone="Asia/Shanghai")) == "2024-03-15T14:30:00+08:00"


def test_the_order_of_day_and_month_can_be_set_and_no_part_is_made_up():
    assert iso_time("01/02/2026", IntakeParams(date_order="day_first")).startswith("2026-02-01")
    with pytest.raises(Unusable, match="lacks"):
        iso_time("March 15", IntakeParams())


def test_an_id_that_a_spreadsheet_changed_finds_its_incident_only_if_there_is_one():
    incidents = [{"id": each, "input": each} for each in ("007", "INC-1", "08", "008")]

    found = read(incidents, "incident_id,risk\n7,low\ninc-1,low\n8,low\n08,low")

    assert [each["incident_id"] for each in found.annotations] == ["007", "08", "INC-1"]
    assert [each["incident_id"] for each in found.waiting] == ["8"]


def test_a_conversation_beside_the_answers_counts_only_where_no_other_record_has_it():
    sheet = "id,input,output,reviewer,decision\na,Hi…,Yo,Ann,yes\nb,Bye,Ciao,Ann,no"

    found = read(sheet, [{"id": "a", "input": "Hi there", "output": "Yo"}])

    assert [incident["messages"][0]["content"] for incident in found.incidents] == ["Hi there", "Bye"]
    assert [each["decision"] for each in found.annotations] == ["promote", "reject"]


@pytest.mark.parametrize(("other", "month"), [("25/03/2026", "02"), ("3/25/2026", "01")])
def test_the_other_dates_of_a_sheet_settle_an_ambiguous_one(other, month):
    found = read(f"incident_id,risk,date\na,low,01/02/2026 9:30\nb,low,{other}")

    assert found.waiting[0]["time"].startswith(f"2026-{month}")
