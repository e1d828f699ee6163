import pytest

from casemill.store.documents import load, read_documents, to_yaml
from casemill.store.errors import CasemillError
from casemill_schemas.export import FOLDER, MODELS, schema_text
from casemill_schemas.spec import Spec


def read(tmp_path, content):
    (tmp_path / "a.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [document.value for document in read_documents(tmp_path / "a.yaml", "a.yaml")]


def test_values_stay_as_typed(tmp_path):
    text = "{a: no, b: 15:00, c: 007, d: 2026-12-01, e: 12, f: 0.5, g: true, h: null, 1: 110105194912310021999}"
    expected = {"a": "no", "b": "15:00", "c": "007", "d": "2026-12-01", "e": 12, "f": 0.5, "g": True, "h": None}
    assert read(tmp_path, text) == [expected | {"1": "110105194912310021999"}]


@pytest.mark.parametrize("value", ["1.5e3", "-.5", "1.5", "12", "true", "null", "", "高", 1e-7, 1e22, 0.25, -3])
def test_what_is_written_reads_back(tmp_path, value):
    assert read(tmp_path, to_yaml({"a": value})) == [{"a": value}]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    assert read(tmp_path, "a: 高\r\nb: [1]\r\n".encode(encoding)) == [{"a": "高", "b": [1]}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: not valid YAML: a key is repeated"),
        ("a: {{ name }}", "line 1: not valid YAML: text in braces needs quotes"),
        ("a: 高风险".encode("gbk"), "Save it again as UTF-8"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(CasemillError, match=message):
        read(tmp_path, content)


def test_an_unknown_key_is_named_with_its_line(tmp_path):
    (tmp_path / "spec.yaml").write_text("behaviours:\n  - id: a\n    statement: s\n    onwer: me\n")
    with pytest.raises(CasemillError, match=r"spec.yaml, line 4: unknown key behaviours.0.onwer. Did you mean owner\?"):
        load(tmp_path / "spec.yaml", Spec, "spec.yaml")


@pytest.mark.parametrize("name", MODELS)
def test_the_exported_schemas_are_current(name):
    """`make generated` renews them."""
    assert (FOLDER / f"{name}.json").read_text(encoding="utf-8") == schema_text(MODELS[name])
