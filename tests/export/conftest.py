import pytest
from tests.export.cases import CASES
from tests.workspaces import build, write_lines

import casemill


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A built workspace with the cases of cases.py. Only read it."""
    project = casemill.init(tmp_path_factory.mktemp("export") / "workspace")
    write_lines(project.root / "data/cases/cases.jsonl", CASES)
    build(project.root)
    return project
