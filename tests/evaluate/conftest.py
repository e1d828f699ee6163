import os
from functools import partial

import pytest
from click.testing import CliRunner
from tests.evaluate.fakes import Server, project_with

from casemill.cli.main import cli


@pytest.fixture(autouse=True)
def no_ambient_endpoint(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "OTEL_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path):
    """Makes a project from a list of cases."""
    return partial(project_with, tmp_path)


@pytest.fixture
def serve():
    servers = []

    def start(*script):
        servers.append(Server(script))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs casemill in this process, in the project's folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
