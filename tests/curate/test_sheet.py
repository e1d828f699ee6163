import openpyxl
import pytest
from tests.curate.desk import MARKUP, chat
from tests.workspaces import build, write_lines

import casemill
from casemill.store.errors import CasemillError


def rows_of(sheet):
    names = [cell.value for cell in sheet[1]]
    return {row[0].value: dict(zip(names, row, strict=True)) for row in sheet.iter_rows(min_row=2)}


def test_a_filled_sheet_goes_back_through_the_inbox(desk):
    path, written = desk.sheet()
    book = openpyxl.load_workbook(path)
    rows = rows_of(book.worksheets[0])
    address = next(word for word in rows["refund"]["context: conversation"].value.split() if "@" in word)
    answers = {
        "refund": {
            "decision": "promote",
            "risk": "high",
            "forbidden_tools": "refund_order",
            "must_contain": address,
            "failed_turn": "2",
            "behaviours": "refund-right",
        },
        "A/b c": {"decision": "promote", "must_contain": "9:00; open", "consent": "true"},
        "formula": {"decision": "reject", "reason": "Not about the shop"},
    }
    for name, answer in answers.items():
        for column, value in {"reviewer": "王芳", **answer}.items():
            rows[name][column].value = value
    book.save(desk.root / "data/inbox/filled.xlsx")
    build(desk.root)

    assert written == len(rows)
    assert desk.sql("FROM rejects").is_empty()
    assert desk.sql("FROM annotations WHERE reviewer = '王芳'").height == 3
    assert [desk.show(name).status for name in (*answers, "window")] == ["promoted", "promoted", "rejected", "pending"]
    refund = desk.show("refund")
    assert address in refund.incident["messages"][1]["content"]
    assert refund.assess().review.must_contain == [address]


def test_the_sheet_is_the_scrubbed_queue_with_drop_downs(desk):
    sheet = openpyxl.load_workbook(desk.sheet()[0]).worksheets[0]
    rows = rows_of(sheet)
    lists = {rule.formula1 for rule in sheet.data_validations.dataValidation if rule.type == "list"}

    assert list(rows) == [each.incident_id for each in desk.queue(folded=False)]
    assert "marsh" not in rows["refund"]["context: conversation"].value
    assert MARKUP in rows["markup"]["context: conversation"].value
    assert {'"promote,reject"', '"low,medium,high"', "behaviours!$A$2:$A$2"} <= lists
    assert rows["refund"]["must_contain"].number_format == "@"


def test_text_stays_text_and_a_long_conversation_keeps_both_ends(empty):
    names = ["=1+1", "007", "<r>x</r>", "https://example.com/1"]
    long = chat("long", "start " + "🙂" * 40_000, "the end")
    write_lines(empty / "data/inbox/a.jsonl", [long, *(chat(name, "hello \x07") for name in names)])
    build(empty)

    rows = rows_of(openpyxl.load_workbook(casemill.Project(empty).sheet()[0]).worksheets[0])

    assert {name.strip() for name in rows} == {"long", *names}
    assert all(row["incident_id"].data_type == "s" and not row["incident_id"].hyperlink for row in rows.values())
    text = rows["long"]["context: conversation"].value
    assert (text[:15], text[-7:]) == ("[1] user: start", "the end")
    assert len(text.encode("utf-16-le")) // 2 <= 32_767


def test_a_sheet_that_may_hold_answers_is_never_overwritten(desk):
    first, _ = desk.sheet()

    assert desk.sheet()[0] != first
    with pytest.raises(CasemillError, match="may hold answers"):
        desk.sheet(first)
