import gzip
import io
import json
import tracemalloc

import polars as pl
import pytest
from tests.intake.inboxes import HISTORY, WEATHER, as_bytes, assistant, calls, read, read_folder, result, script, user

from casemill.intake.inbox import read_inbox
from casemill.store.errors import CasemillError
from casemill_schemas.params.intake import IntakeParams

ROWS = [{"id": "007", "input": "退款?", "output": "No."}, {"id": "b", "input": "Hi", "output": "123"}]


def parquet(rows):
    pl.DataFrame(rows).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(rows):
    pl.DataFrame(rows).write_excel(buffer := io.BytesIO(), position="B3")
    return buffer.getvalue()


def test_an_incident_is_normalised():
    tool = {"name": "weather", "description": "", "parameters": {"type": "object"}}
    record = {"id": 7, "time": "2026-12-01 09:30+08:00", "consent": "yes", "error": "", "metadata": {"device": "ios"}}

    incident = read([record | {"messages": HISTORY, "tools": [{"type": "function", "function": tool}]}]).incident

    assert incident == {
        "incident_id": "7",
        "format": "plain",
        "messages": [*HISTORY[:2], HISTORY[2] | {"name": "weather"}],
        "tools": [tool],
        "time": "2026-12-01T09:30:00+08:00",
        "consent": True,
        "metadata": {"device": "ios"},
        "file": "file0",
        "line": 1,
    }


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps({"data": ROWS}),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        as_bytes(ROWS).decode().replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        as_bytes(ROWS).decode().encode("utf-16"),
        gzip.compress(as_bytes(ROWS)),
        "编号\t用户输入\t模型回答\n007\t退款?\tNo.\nb\tHi\t123\n",
        gzip.compress("ID,Question,Answer\n007,退款?,No.\nb,Hi,123".encode()),
        parquet(ROWS),
        gzip.compress(parquet(ROWS)),
        workbook(ROWS),
    ],
    ids=range(12),
)
def test_every_container_gives_the_same_incidents(content):
    assert read(content).without_places() == read(ROWS).without_places()


def test_a_bad_line_is_set_aside_with_its_place_and_without_its_text():
    found = read(
        b'{"id": "secret\n' + as_bytes(ROWS) + b'["secret"]\n{"id": "c", "messages": "secret"}\n{"input": "\xff"}'
    )

    assert [incident["incident_id"] for incident in found.incidents] == ["007", "b"]
    assert sorted(reject["line"] for reject in found.rejects) == [1, 4, 5, 6]
    assert "secret" not in str(found.rejects)


def test_items_of_an_array_have_their_own_lines():
    assert [incident["line"] for incident in read(json.dumps(ROWS, indent=1)).incidents] == [2, 7]
    assert [incident["line"] for incident in read(json.dumps(ROWS)).incidents] == [1, 2]


def test_nan_and_half_an_emoji_do_not_lose_a_record():
    incident = read('{"id": "a", "input": "hi \\ud83d", "metadata": {"cost": NaN}}').incident

    assert (script(incident), incident["metadata"]) == (["user: hi \ufffd"], {"cost": None})


def test_an_integer_over_64_bits_keeps_its_digits_in_arguments():
    call = {"name": "find", "args": {"order": 123456789012345678901234567890}}

    incident = read([{"messages": [user("?"), {"type": "ai", "tool_calls": [call]}]}]).incident

    assert script(incident)[1] == 'find({"order":123456789012345678901234567890})'


def test_a_result_answers_the_earliest_open_call_with_its_id():
    messages = [user("?"), calls("a"), result("1"), calls("b"), calls("c"), result("2"), result("3")]

    assert [line for line in script(read([{"messages": messages}]).incident) if "=>" in line] == [
        "a => 1",
        "b => 2",
        "c => 3",
    ]


def test_a_record_without_an_id_gets_the_same_one_from_any_file():
    assert (
        read([{"input": "Hi", "output": "Yo"}]).incident["incident_id"]
        == read("input,output\nHi,Yo").incident["incident_id"]
    )


def test_copies_merge_into_the_longest_and_a_refusal_wins():
    whole = {"id": "a", "consent": True, "messages": [*HISTORY, assistant("Yes.")]}

    incident = read([whole, whole], [{"id": "a", "consent": "no", "messages": HISTORY}]).incident

    assert (script(incident), incident["consent"], incident["records"]) == (WEATHER, False, 2)


def test_a_refusal_holds_although_its_copy_is_rejected():
    found = read([ROWS[1] | {"consent": True}, ROWS[1] | {"consent": False, "time": "never"}])

    assert (found.incidents[0]["consent"], len(found.rejects)) == (False, 1)


def test_two_conversations_with_one_id_are_both_set_aside_and_their_annotation_waits():
    found = read([{"id": "a", "input": "one"}, {"id": "a", "input": "two"}], "incident_id,risk\na,low")

    assert (found.incidents, len(found.waiting)) == ([], 1)
    assert ["same id" in reason for reason in found.reasons] == [True, True]


def test_signals_are_found():
    messages = [
        user("?"),
        calls("pay"),
        result("Error: no card"),
        calls("pay"),
        result("ok"),
        calls("transfer_to_human"),
    ]

    incident = read([{"messages": messages, "error": "gave up", "rating": 1}]).incident

    assert incident["signals"] == ["error", "handover", "low_score", "retry", "tool_error"]


def test_columns_can_be_mapped_and_others_are_kept_only_when_named():
    sheet = "Said,Heard,Phone,Channel\nHi,Yo,555,web"

    incident = read(sheet, columns={"said": "input", "Heard": "output"}, metadata=["Channel"]).incident

    assert (script(incident), incident["metadata"]) == (["user: Hi", "assistant: Yo"], {"Channel": "web"})


@pytest.mark.parametrize("content", ["secret,b\n1,2", "a secret note", {"secret": 1}, [{"secret": 1}] * 2])
def test_an_unknown_format_names_the_file_the_formats_and_the_mapping(content):
    with pytest.raises(CasemillError, match=r"file0: unknown format.*Langfuse.*params.yaml") as raised:
        read(content)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(as_bytes(ROWS))[:-12],
        parquet(ROWS)[:-20],
        workbook(ROWS)[:900],
        json.dumps(ROWS, indent=1)[:-9],
        bytes(range(256)),
    ],
    ids=range(5),
)
def test_a_damaged_file_stops_the_build(content):
    with pytest.raises(CasemillError, match="file0"):
        read(content)


def test_empty_and_hidden_files_are_ignored(tmp_path):
    for name, content in {
        ".DS_Store": b"\0\1",
        "~$a.xlsx": b"\0",
        "a.jsonl": b"",
        "b.csv": b"incident_id,risk\n",
        "c.json": b"[]",
    }.items():
        (tmp_path / name).write_bytes(content)

    assert read_folder(tmp_path) == ([], [], [], [])


@pytest.mark.parametrize("depth", [300, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    found = read(as_bytes(ROWS) + b'{"input": "?", "metadata": {"a": ' + b"[" * depth + b"]" * depth + b"}}")

    assert (len(found.incidents), found.reasons) == (2, ["the record is nested deeper than the limit of 250 levels"])


def test_a_record_past_the_size_limit_is_refused_and_the_next_is_read():
    found = read(as_bytes(ROWS[:1]) + b'{"input": "' + b"a" * (65 << 20) + b'"}\n' + as_bytes(ROWS[1:]))

    assert [incident["line"] for incident in found.incidents] == [1, 3]
    assert "64 MB" in found.reasons[0]


def test_memory_does_not_grow_with_a_json_lines_file(tmp_path):
    def peak(count):
        (tmp_path / "a.jsonl").write_bytes(as_bytes([{"id": number, "input": "x" * 10_000} for number in range(count)]))
        tracemalloc.start()
        assert sum(1 for _ in read_inbox(tmp_path, IntakeParams())) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(2100) * 1.2 > peak(6300)


def test_a_plain_incident_with_keys_of_langfuse_stays_plain():
    assert (
        read([{"id": "a", "timestamp": "2026-05-01", "project_id": "p", "messages": HISTORY}]).incident["format"]
        == "plain"
    )


@pytest.mark.parametrize("remark", ["```json", "// exported today", "# one\n# two"])
def test_a_remark_before_a_json_document_is_named(remark):
    with pytest.raises(CasemillError, match="a comment or a Markdown fence"):
        read(f"{remark}\n{json.dumps(ROWS, indent=1)}")
