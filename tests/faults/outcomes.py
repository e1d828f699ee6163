"""What must hold after a command was cut short. Each starts from v1, with sofa and vase in the inbox."""

from tests.versions.scenes import ASKED, cases, failures, git_status, holders
from tests.workspaces import run

from casemill import Project

ALL_CASES = ["greeting", "kettle", "lamp", "rug", "sofa", "vase"]


def check_build(root):
    Project(root).build()
    assert sorted(cases(root)) == ALL_CASES
    assert failures(root) == []


def check_archive(root):
    assert Project(root).archive(purge=True).kept == ()
    check_build(root)


def check_release(root):
    names = [row["version"] for row in Project(root).versions()]
    assert names == run(root, "git", "tag").stdout.split()
    if names == ["v1"]:
        assert [line for line in git_status(root).splitlines() if "dvc.lock" not in line] == []
        Project(root).release("v2")
    assert sorted(cases(root, "v2")) == ALL_CASES
    assert git_status(root) == ""
    assert failures(root) == []


def check_erase(root):
    if [row["version"] for row in Project(root).versions()] == ["v1"]:
        assert sorted(cases(root, "v1")) == ALL_CASES[:4]
        Project(root).erase("kettle", reason="consent withdrawn")
    assert holders(root.parent, ASKED["kettle"]) == []
    assert sorted(cases(root, "v1-r1")) == ["greeting", "lamp", "rug"]
    assert sorted(cases(root)) == [name for name in ALL_CASES if name != "kettle"]
    assert (run(root, "git", "tag").stdout.split(), git_status(root)) == (["v1", "v1-r1"], "")
    assert failures(root, remote=True) == []


COMMANDS = {
    "build": (["build"], check_build),
    "archive": (["archive", "--purge", "--yes"], check_archive),
    "release": (["release", "v2"], check_release),
    "erase": (["erase", "kettle", "--reason", "consent withdrawn", "--yes"], check_erase),
}
