import os
import shutil

import pytest
from tests.workspaces import REPOSITORY, build

import casemill


@pytest.fixture(scope="session", autouse=True)
def isolated_git_and_dvc(tmp_path_factory):
    """The same author and settings on every machine, and none of the user's."""
    home = tmp_path_factory.mktemp("settings")
    (home / "gitconfig").write_text(
        "[user]\nname = curator\nemail = curator@example.com\n[init]\ndefaultBranch = main\n"
    )
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(home / "gitconfig"),
        DVC_GLOBAL_CONFIG_DIR=str(home / "dvc"),
        DVC_NO_ANALYTICS="1",
    )
    for name in ("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def shared_data():
    folder = REPOSITORY.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def empty(tmp_path):
    """The root of a new workspace."""
    return casemill.init(tmp_path / "workspace").root


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    """The root of the built sample. Only read it; `sample` is a copy to change."""
    root = casemill.init(tmp_path_factory.mktemp("sample") / "workspace", sample=True).root
    build(root)
    return root


@pytest.fixture
def sample(built_sample, tmp_path):
    return shutil.copytree(built_sample, tmp_path / "sample")


@pytest.fixture(scope="session")
def built_airline(shared_data, tmp_path_factory):
    """The root of a built workspace with the tau-airline incidents and annotations. Only read it."""
    root = casemill.init(tmp_path_factory.mktemp("airline") / "workspace").root
    for name in ("incidents.jsonl", "annotations.csv"):
        shutil.copyfile(shared_data / "tau-airline" / name, root / "data/inbox" / name)
    build(root)
    return root
