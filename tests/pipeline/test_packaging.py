import subprocess
import sys
import zipfile

import pytest
from tests.workspaces import REPOSITORY, run

import casemill
from casemill.store.errors import CasemillError


def test_help_imports_no_data_library():
    code = "import sys, casemill.cli.main; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "click" in loaded
    assert not loaded & {
        "polars",
        "pyarrow",
        "duckdb",
        "pandera",
        "pydantic",
        "numpy",
        "dvc",
        "yaml",
        "flask",
        "openai",
    }


def test_the_wheel_holds_only_what_git_tracks(tmp_path):
    clone = tmp_path / "clone"
    run(tmp_path, "git", "clone", "--quiet", REPOSITORY, clone)
    for stray in ("data/inbox/raw.jsonl", "data/build/scrub/batch.parquet", "data/cases/mine.yaml"):
        (clone / stray).parent.mkdir(parents=True, exist_ok=True)
        (clone / stray).write_text("raw")
    run(clone, sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path)
    tracked = {
        name.partition("/")[2] for name in run(clone, "git", "ls-files", "pipeline", "schemas").stdout.splitlines()
    }
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == tracked
        assert wheel.read("casemill/store/templates/empty/dvc.yaml.template") == (clone / "dvc.yaml").read_bytes()


def test_the_packaged_sample_is_the_repositorys(tmp_path):
    root = casemill.init(tmp_path / "w", sample=True).root
    for name in run(REPOSITORY, "git", "ls-files", "data", "agents", "params.yaml", "dvc.yaml").stdout.splitlines():
        assert (root / name).read_bytes() == (REPOSITORY / name).read_bytes(), name


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    casemill.init(tmp_path)
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n")
    with pytest.raises(CasemillError, match="already exists"):
        casemill.init(tmp_path)


def test_git_never_sees_raw_files(empty):
    (empty / "data/inbox/sub").mkdir()
    for name in ("export.csv", "sub/export.json", "sample-incidents.jsonl"):
        (empty / "data/inbox" / name).write_text("raw")
    run(empty, "git", "add", "--all")
    assert run(empty, "git", "ls-files", "data/inbox").stdout == "data/inbox/.gitkeep\n"
