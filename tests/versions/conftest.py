import pytest
from tests.versions import scenes

import casemill


@pytest.fixture
def quick():
    with scenes.in_this_process():
        yield


@pytest.fixture
def new(quick, tmp_path):
    """The root of a new workspace with a remote."""
    return scenes.new_workspace(tmp_path / "scene")


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    root = scenes.new_workspace(tmp_path_factory.mktemp("released"))
    scenes.add_incidents(root, "monday", "kettle", "lamp", "rug")
    scenes.write_case(root, "greeting", "hello")
    with scenes.in_this_process():
        casemill.Project(root).release("v1")
    scenes.push(root)
    return root


@pytest.fixture
def released(quick, first_release, tmp_path):
    """The root of a workspace that has released and pushed v1: kettle, lamp, rug and the authored greeting."""
    return scenes.copy_scene(first_release, tmp_path / "scene")
