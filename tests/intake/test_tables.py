import gzip
import json

import polars as pl
import pytest
from tests.intake.inboxes import as_bytes

from casemill.intake.tables import read_column
from casemill.store.errors import CasemillError

ROWS = [{"n": 0}, {"n": 1, "text": " 你好, a\nb"}, {"n": 2, "text": "007"}]
FRAME = pl.DataFrame(ROWS)
WRITERS = {
    "csv": FRAME.write_csv,
    "tsv": lambda path: FRAME.write_csv(path, separator="\t"),
    "xlsx": FRAME.write_excel,
    "parquet": FRAME.write_parquet,
    "json": lambda path: path.write_text(json.dumps(ROWS)),
    "jsonl": lambda path: path.write_bytes(as_bytes(ROWS)),
    "gz": lambda path: path.write_bytes(gzip.compress(as_bytes(ROWS))),
}


@pytest.fixture(params=WRITERS)
def table(request, tmp_path):
    WRITERS[request.param](path := tmp_path / f"table.{request.param}")
    return path


def test_a_text_for_each_row(table):
    assert list(read_column(table, "text")) == ["", " 你好, a\nb", "007"]
    assert list(read_column(table, "N")) == ["0", "1", "2"]


def test_an_unknown_column_lists_the_others(table):
    with pytest.raises(CasemillError, match=r"no column txet. Did you mean text\? Its columns: n, text"):
        list(read_column(table, "txet"))


def test_a_nested_cell_is_json(tmp_path):
    (tmp_path / "a").write_bytes(as_bytes([{"text": {"a": ["é", None]}}]))

    assert list(read_column(tmp_path / "a", "text")) == ['{"a":["é",null]}']


def test_a_single_column_keeps_its_commas_and_empty_rows(tmp_path):
    (tmp_path / "a").write_text("text\nHi, you; me\n\nBye\n")

    assert list(read_column(tmp_path / "a", "text")) == ["Hi, you; me", "", "Bye"]


def test_a_bad_line_stops_with_its_number(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": \n')

    with pytest.raises(CasemillError, match=r"a.jsonl: line 2: not valid JSON"):
        list(read_column(tmp_path / "a.jsonl", "text"))
