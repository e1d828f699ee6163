"""Makes the stored workspace of the installed format: `python -m tests.stored.make`.

Run it once for each new format version. A stored workspace of a published format is never made again.
"""

import os
import shutil
import tempfile
from pathlib import Path

from tests.workspaces import run

from casemill.store.version import FORMAT_VERSION


def main():
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "curator", f"GIT_{role}_EMAIL": "curator@example.com"})
    with tempfile.TemporaryDirectory() as folder:
        root, stored = Path(folder, "workspace"), Path(folder, "stored")
        run(folder, "casemill", "init", root, "--sample")
        run(root, "git", "symbolic-ref", "HEAD", "refs/heads/main")
        Path(folder, "remote").mkdir()
        run(root, "dvc", "remote", "add", "--default", "store", "../remote")
        run(root, "casemill", "release", "v1")
        query = "SELECT min(case_id) FROM cases WHERE source = 'incident'"
        incident = run(root, "casemill", "sql", query, "--format", "csv").stdout.split()[1]
        run(root, "casemill", "archive", "--purge", "--yes")
        run(root, "casemill", "erase", incident, "--reason", "consent withdrawn", "--yes")
        run(root, "dvc", "push", *root.glob("data/*/*.dvc"))
        shutil.copytree(Path(folder, "remote/files"), stored / "remote/files")
        run(root, "git", "bundle", "create", stored / "git.bundle", "--all")
        name = str(Path(__file__).with_name(f"format-{FORMAT_VERSION}"))
        shutil.make_archive(name, "xztar", stored, owner="root", group="root")


if __name__ == "__main__":
    main()
