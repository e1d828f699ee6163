"""The pipeline through real DVC."""

import json
import random
import re
import shutil

import pytest
from tests.workspaces import REPOSITORY, run

import casemill
from casemill.stages.table import STAGES


def repro(root, *options, **how):
    output = run(root, "dvc", "repro", *options, **how)
    return re.findall(r"Running stage '(\w+)'", output.stdout + output.stderr)


def digest(root):
    return json.loads((root / "data/dataset/manifest.json").read_text())["digest"]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    root = casemill.init(tmp_path_factory.mktemp("repro") / "样本 [1] it's", sample=True).root
    assert repro(root) == ["params", *STAGES]
    return root


@pytest.fixture
def root(reproduced, tmp_path):
    return casemill.Project(shutil.copytree(reproduced, tmp_path / "copy [2]")).root


def test_only_what_changed_is_rerun(root):
    assert repro(root) == []
    edit(root / "params.yaml", "turns > 1", "turns > 0")
    assert repro(root) == ["params", "tag", "split", "freeze", "report"]


def test_the_committed_lock_file_is_that_of_the_sample(reproduced):
    """Otherwise `make run` would dirty a fresh clone. `make generated` renews it."""
    assert (reproduced / "dvc.lock").read_text() == (REPOSITORY / "dvc.lock").read_text()


def test_file_names_row_order_threads_and_locale_do_not_change_the_digest(root):
    before = digest(root)
    for name, header in (("sample-incidents.jsonl", 0), ("sample-annotations.csv", 1)):
        lines = (root / "data/inbox" / name).read_bytes().splitlines(keepends=True)
        (root / "data/inbox" / name).unlink()
        rows = random.Random(1).sample(lines[header:], len(lines) - header)
        (root / "data/inbox" / name.replace("sample", "z")).write_bytes(b"".join(lines[:header] + rows))
    (root / "data/cases/schedule_meeting.yaml").rename(root / "data/cases/a.yml")
    settings = {"POLARS_MAX_THREADS": "5", "LC_ALL": "C", "TZ": "Asia/Shanghai", "PYTHONHASHSEED": "7"}
    assert repro(root, "--force", env=settings) == ["params", *STAGES]
    assert digest(root) == before


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("holdout:", "holdot:", "unknown key split.holdot. Did you mean holdout?"),
        ("\nsplit:", "\nsplits:", "unknown key splits. Did you mean split?"),
        ("\nsplit:", "\nworker: {}\nsplit:", "unknown key worker. Did you mean workers?"),
        ('casemill_version: "', 'casemill_version: "9', "Run `casemill build`"),
    ],
)
def test_a_fault_in_params_stops_the_build_and_leaves_the_dataset(root, old, new, named):
    before = digest(root)
    edit(root / "params.yaml", old, new)
    failed = run(root, "dvc", "repro", status=None)
    assert failed.returncode != 0
    assert named in failed.stderr
    assert "Traceback" not in failed.stderr
    assert digest(root) == before


def test_an_empty_workspace_builds_and_says_what_to_do(empty):
    assert "casemill build" in run(empty, "casemill", "status").stdout
    edit(empty / "params.yaml", 'casemill_version: "', 'casemill_version: "9')
    assert run(empty, "casemill", "build").stdout.startswith("Built 0 cases")
    assert "put exports into data/inbox/" in run(empty, "casemill", "status").stdout
