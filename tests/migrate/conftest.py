import pytest
from tests.migrate.legacy import write


@pytest.fixture
def root(tmp_path):
    """As much of a workspace as migrating needs."""
    root = tmp_path / "work [1] 区"
    write(root / "dvc.yaml", "")
    write(root / "data/tools.yaml", "")
    (root / "data/legacy").mkdir()
    return root


@pytest.fixture
def registry(root):
    return root / "data/legacy/registry"
