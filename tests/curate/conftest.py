import shutil

import pytest
from click.testing import CliRunner
from tests.curate.desk import make_desk

import casemill
from casemill.cli.main import cli


@pytest.fixture(scope="session")
def built_desk(tmp_path_factory):
    return make_desk(tmp_path_factory.mktemp("desk") / "workspace")


@pytest.fixture
def desk(built_desk, tmp_path):
    return casemill.Project(shutil.copytree(built_desk, tmp_path / "desk"))


@pytest.fixture
def command(desk, monkeypatch):
    """Runs casemill in the desk, checks the exit status, and returns what it printed."""
    monkeypatch.chdir(desk.root)
    for name in ("EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)

    def invoke(*arguments, status=0, **options):
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result.output if status else result.stdout

    return invoke
