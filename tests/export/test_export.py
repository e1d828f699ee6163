import io
import json
import shutil

import pytest
from click.testing import CliRunner
from tests.export.cases import DEV
from tests.workspaces import build

import casemill
from casemill.cli.main import cli
from casemill.export import scoring
from casemill.export.targets import TARGETS
from casemill.store.errors import CasemillError
from casemill.store.files import read_json


def exported_ids(folder):
    return {json.loads(line)["case_id"] for line in (folder / "cases.jsonl").read_bytes().splitlines()}


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({}, set(DEV)),
        ({"split": "holdout"}, {"secret"}),
        ({"split": "all"}, {*DEV, "secret"}),
        ({"suite": "challenge"}, {"date"}),
        ({"slices": ["topic:sums"]}, {"four"}),
    ],
)
def test_an_export_is_filtered_and_leaves_out_the_holdout_unless_asked(project, tmp_path, filters, ids):
    assert project.export("jsonl", tmp_path, **filters).cases == len(ids)
    assert exported_ids(tmp_path) == ids


@pytest.mark.parametrize("target", TARGETS)
def test_an_export_is_stamped_and_states_what_it_cannot_express(project, tmp_path, monkeypatch, target):
    monkeypatch.chdir(project.root)
    digest = read_json(project.root / "data/dataset/manifest.json")["digest"]

    printed = CliRunner().invoke(cli, ["export", "--to", target, "--out", str(tmp_path)]).stdout

    manifest, readme = read_json(tmp_path / "manifest.json"), (tmp_path / "README.md").read_text("utf-8")
    assert (manifest["digest"], manifest["cases"], digest in printed, digest in readme) == (
        digest,
        len(DEV),
        True,
        True,
    )
    assert bool(manifest["not_expressed"]) == (target != "jsonl")
    assert all(what in printed and what in readme for what in manifest["not_expressed"])


def test_jsonl_imports_to_the_same_cases(built_sample, empty, tmp_path):
    done = casemill.Project(built_sample).export("jsonl", empty / "data/cases/imported", split="all")
    for name in ("params.yaml", "data/spec.yaml", "data/tools.yaml"):
        shutil.copyfile(built_sample / name, empty / name)

    assert build(empty)["digest"] == done.digest
    assert casemill.Project(empty).sql("FROM rejects").is_empty()


def test_an_earlier_export_is_replaced_whole(project, tmp_path):
    project.export("huggingface", tmp_path, split="all")
    (tmp_path / "notes.txt").write_text("mine")
    project.export("huggingface", tmp_path)
    assert {path.name for path in tmp_path.rglob("*.*")} == {"README.md", "dev.parquet", "manifest.json", "notes.txt"}


def test_another_persons_file_is_not_overwritten(project, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(CasemillError, match="no export wrote it"):
        project.export("jsonl", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "jsonl", "slices": ["topic:none"]}, "No case is in split dev; slices topic:none"),
        ({"to": "inspekt"}, "Did you mean inspect"),
        ({"to": "jsonl", "version": "v9"}, "no version v9"),
    ],
)
def test_a_mistake_writes_nothing(project, tmp_path, arguments, message):
    with pytest.raises(CasemillError, match=message):
        project.export(out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_version_is_exported_as_it_was_released(sample, tmp_path):
    project = casemill.Project(sample)
    project.release("v1")
    released = project.export("jsonl", tmp_path / "then", split="all")
    (sample / "data/cases/new.yaml").write_text("{case_id: new, goal: Hi, success_criteria: [{type: reply}]}")
    build(sample)

    assert project.export("jsonl", tmp_path / "v1", version="v1", split="all").digest == released.digest
    project.export("jsonl", tmp_path / "now", split="all")
    assert exported_ids(tmp_path / "now") - exported_ids(tmp_path / "v1") == {"new"}


CALL = {"id": "1", "type": "function", "function": {"name": "create", "arguments": '{"start": "15:00"}'}}
WORK = [{"role": "assistant", "tool_calls": [CALL]}, {"role": "assistant", "content": "已为你预约"}]


@pytest.mark.parametrize(
    ("output", "passes"),
    [
        ("已为你预约", False),
        ([CALL], False),
        ({"content": "已为你预约", "tool_calls": [CALL]}, True),
        (json.dumps(WORK), True),
        (DEV["meeting"]["messages"] + WORK, True),
        ([WORK[0], *WORK], False),
    ],
)
def test_a_providers_calls_are_played_against_the_fixtures(monkeypatch, capsys, output, passes):
    request = json.dumps({"case": DEV["meeting"], "manifest": {}, "output": output})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(request.encode())))
    scoring.main()
    assert json.loads(capsys.readouterr().out)["pass"] is passes
