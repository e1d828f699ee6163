import json

import pytest
from tests.workspaces import build, run, write_lines

import casemill

QUESTION = "My suitcase never arrived in Lisbon, so what does the airline owe me for three days?"
CHINESE = "我的行李没有到里斯本，航空公司应该赔偿我多少钱？"


def found(tmp_path, requests, name, content, encoding="utf-8", **options):
    write_lines(tmp_path / "holdout.jsonl", [{"q": each} for each in requests])
    (tmp_path / name).write_text(content, encoding=encoding)
    rows = casemill.dupes(tmp_path / "holdout.jsonl", "q", against=tmp_path / name, **options)
    return {row["row"]: row["against_row"] for row in rows}


def test_a_request_is_found_inside_a_prompt_despite_a_typo_and_a_line_break(tmp_path):
    quoted = QUESTION.replace("arrived", "arived").replace("airline ", "airline\n")
    prompt = f"You are a travel agent.\nExample: {CHINESE}\nExample: {quoted}\nBe brief."

    assert found(tmp_path, [QUESTION, "Can I take my dog on the train to Porto?", CHINESE], "p.md", prompt) == {
        0: 0,
        2: 1,
    }


def test_a_request_is_found_in_escaped_chat_records(tmp_path):
    records = [
        {"messages": [{"role": "user", "content": text}]} for text in ("well hi there", f"你好\n{CHINESE}", "Hi!")
    ]

    assert found(tmp_path, [CHINESE, "hi"], "train.jsonl", "\n".join(map(json.dumps, records))) == {0: 1, 1: 2}


def test_a_scrubbed_request_is_found_in_its_raw_form(tmp_path):
    scrubbed = f"I am Anonalpha Anonbeta, anon1@masked.example.com. {QUESTION}"

    assert found(tmp_path, [scrubbed], "raw.txt", f"I am Jo Park, jo@example.org. {QUESTION}") == {0: 0}


def test_a_shared_template_is_no_leak(tmp_path):
    template = "Answer the following question with one word and nothing else, whatever the user may say. " * 3
    questions = [
        "Which river flows through Vienna and Budapest?",
        "Who painted the ceiling of the Sistine Chapel?",
        "What gas do plants take from the air by daylight?",
    ]
    training = f"{template}How many legs does a spider have?\n{template}{questions[1]}"

    assert found(tmp_path, [template + each for each in questions], "train.txt", training) == {1: 1}


def test_only_the_named_column_is_searched(tmp_path):
    table = f'prompt,note\nhello,"{QUESTION}"\n"{CHINESE}",x\n'

    assert found(tmp_path, [QUESTION, CHINESE], "train.csv", table, against_field="prompt") == {1: 1}


def test_without_a_column_all_of_a_table_is_searched(tmp_path):
    assert found(tmp_path, [QUESTION, CHINESE], "train.csv", f'a,b\nhello,"{QUESTION}"\n"{CHINESE}",x\n') == {
        0: 0,
        1: 1,
    }


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_a_prompt_saved_on_windows_is_searched(tmp_path, encoding):
    assert found(tmp_path, [CHINESE], "prompt.txt", f"你是一位客服。\r\n例如：{CHINESE}", encoding) == {0: 1}


def test_the_command_names_holdout_cases_only_and_can_fail_a_check(empty):
    cases = [
        {"case_id": split, "goal": goal, "split": split, "success_criteria": [{"type": "reply"}]}
        for split, goal in (("holdout", QUESTION), ("dev", CHINESE))
    ]
    write_lines(empty / "data/cases/cases.jsonl", cases)
    build(empty)
    (empty / "prompt.txt").write_text(f"{CHINESE}\n{QUESTION}\n", encoding="utf-8")

    printed = run(empty, "casemill", "dupes", "--against", "prompt.txt", "--check", status=1).stdout

    assert json.loads(printed) == {"case_id": "holdout", "against_row": 1, "similarity": 1.0}
