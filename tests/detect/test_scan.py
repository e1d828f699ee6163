import json

import pytest
from click.testing import CliRunner
from tests.detect.examples import BY_FORM, BY_TAGGER, plain

import casemill
from casemill.cli.main import cli
from casemill.scrub import scanning


@pytest.fixture(autouse=True)
def outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scan_command(folder, rows, *options):
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return CliRunner().invoke(cli, ["scan", "rows.jsonl", *options])


def test_scan_prints_a_line_for_every_row(tmp_path):
    result = scan_command(
        tmp_path, [{"text": "😀 jo@corp.internal"}, {"text": None}, {"text": "hi"}], "--field", "text"
    )

    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"spans": [{"start": 2, "end": 18, "type": "EMAIL"}]},
        {"spans": []},
        {"spans": []},
    ]


def test_a_misspelt_field_is_an_error_and_not_a_clean_file(tmp_path):
    result = scan_command(tmp_path, [{"text": "jo@corp.internal"}], "--field", "txet")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "txet" in result.stderr


def test_scan_applies_a_settings_file(tmp_path):
    (tmp_path / "mine.yaml").write_text("scrub:\n  recognizers:\n    - {supported_entity: TEAM, deny_list: [blue]}\n")

    result = scan_command(tmp_path, [{"text": "team blue"}], "--field", "text", "--params", "mine.yaml")

    assert json.loads(result.stdout) == {"spans": [{"start": 5, "end": 9, "type": "TEAM"}]}


def test_scan_reads_keys_and_escapes_and_reports_the_original_offsets():
    text = json.dumps({"last_name": "Table", "note": "我叫赵晓彤"})

    (spans,) = casemill.scan([text])

    assert [text[span.start : span.end] for span in spans] == ["Table", r"\u8d75\u6653\u5f64"]


def test_one_string_is_not_taken_for_a_list_of_characters():
    with pytest.raises(casemill.CasemillError, match="list of strings"):
        casemill.scan("jo@corp.internal")


def test_any_number_of_workers_gives_the_same_spans(monkeypatch):
    monkeypatch.setattr(scanning, "CHARACTERS_PER_JOB", 200)
    texts = [plain(example) for example in BY_FORM + BY_TAGGER]

    assert casemill.scan(texts, workers=2) == casemill.scan(texts)
