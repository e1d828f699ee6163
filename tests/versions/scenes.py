"""Small workspaces with a folder as their DVC remote, and ways to look into them."""

import contextlib
import io
import json
import shutil
import subprocess
import warnings
import zipfile

import polars as pl
import pytest
import yaml
from tests.workspaces import build, run, write_lines

import casemill
from casemill.store import dvc
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

# Each incident's own words. They hold nothing that scrubbing would change.
ASKED = {
    "kettle": "my copper kettle whistles off key and the lid rattles",
    "lamp": "the reading lamp flickers whenever the fridge starts humming",
    "rug": "that woollen rug sheds purple fluff over the whole hallway",
    "sofa": "one sofa cushion arrived stuffed with shredded cardboard",
    "vase": "the blue vase leaks through a hairline crack near its base",
}
ANSWERED = "returns are taken for ninety days"


def incident(name, **more):
    return {"id": name, "consent": True, "input": ASKED.get(name), "output": ANSWERED} | more


def add_incidents(root, file, *incidents, reviewed=True):
    """Puts an export into the inbox, with a sheet that promotes its incidents."""
    records = [incident(each) if isinstance(each, str) else each for each in incidents]
    write_lines(root / f"data/inbox/{file}.jsonl", records)
    if reviewed:
        rows = "".join(f"{each['id']},returns-owner,promote,thirty days\n" for each in records)
        (root / f"data/inbox/{file}.csv").write_text(f"incident_id,reviewer,decision,must_contain\n{rows}")


def write_case(root, name, word):
    case = {"case_id": name, "goal": f"Say the {name} word.", "success_criteria": [{"type": "text", "contains": word}]}
    (root / f"data/cases/{name}.yaml").write_text(json.dumps(case))


def add_slice_rule(root):
    params = root / "params.yaml"
    params.write_text(
        yaml.safe_dump(yaml.safe_load(params.read_text()) | {"slices": {"rules": {"size:small": "turns < 2"}}})
    )


def new_workspace(folder):
    """`folder/workspace`, whose remote is `folder/remote`. The pair can be copied as one."""
    root = casemill.init(folder / "workspace").root
    (folder / "remote").mkdir()
    with (root / ".dvc/config").open("a") as config:
        config.write("    remote = store\n['remote \"store\"']\n    url = ../../remote\n")
    return root


def copy_scene(root, folder):
    return shutil.copytree(root.parent, folder, symlinks=True) / root.name


def clone(root, name):
    run(root.parent, "git", "clone", "--quiet", root, name)
    return root.parent / name


def commit_all(root, message):
    run(root, "git", "add", "--all")
    run(root, "git", "commit", "--quiet", "--message", message)


def git_status(root):
    return run(root, "git", "status", "--porcelain").stdout


def cases(root, version=None):
    folder = root / ("data/dataset" if version is None else f"data/versions/{version}")
    return {row["case_id"]: row for row in pl.read_parquet(folder / "cases.parquet").iter_rows(named=True)}


def digest(root):
    return json.loads((root / "data/dataset/manifest.json").read_text())["digest"]


def failures(root, *name, **options):
    return [(each.subject, each.check) for each in casemill.Project(root).verify(*name, **options) if not each.ok]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)


def holders(folder, words):
    """The files below `folder` that hold these words, also inside Parquet, zip files and git's objects."""
    found = [
        path for path in sorted(folder.rglob("*")) if path.is_file() and words.encode() in _unpacked(path.read_bytes())
    ]
    for repository in folder.rglob(".git"):
        listing = ["git", "cat-file", "--batch-all-objects", "--batch"]
        found += [repository] * (words.encode() in subprocess.check_output(listing, cwd=repository.parent))
    return found


def _unpacked(content):
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return repr(pl.read_parquet(content).rows()).encode()
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as files:
            return b"".join(_unpacked(files.read(name)) for name in files.namelist())
    return content


def quick_dvc(workspace, command, *options, show=False):
    """The real DVC without the cost of new processes. For `repro` the stages run directly."""
    from dvc.cli import main

    options = ["--dry", "params"] if command == "repro" else options
    with contextlib.chdir(workspace.root), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if main([command, "--quiet", *options]):
            raise CasemillError(f"`dvc {command}` failed")
    if command == "repro":
        build(workspace.root)
    return ""


@contextlib.contextmanager
def in_this_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dvc, "_call", quick_dvc)
        yield


def push(root):
    quick_dvc(Workspace(root), "push")
