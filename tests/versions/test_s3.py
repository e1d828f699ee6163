"""A real S3-compatible server, MinIO, as the remote. It listens on loopback only."""

import os
import shutil
import socket
import subprocess
import time

import pytest
from tests.versions import scenes
from tests.versions.scenes import ASKED, add_incidents, cases, failures, holders
from tests.workspaces import run

from casemill import Project

pytestmark = pytest.mark.slow
KEY, SECRET = "dummy-key", "dummy-secret"


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    pytest.importorskip("dvc_s3")
    if not shutil.which("minio"):
        pytest.skip("minio is not on PATH")
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    (tmp_path / "empty").touch()
    for name, value in {
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "empty"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "empty"),
    }.items():
        monkeypatch.setenv(name, value)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", tmp_path / "minio"]
    with subprocess.Popen(command, env=os.environ | settings | {"HOME": str(tmp_path)}) as server:
        try:
            _wait_for(port)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _wait_for(port):
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("minio did not start")


def test_release_rebuild_and_erase_through_s3(endpoint, new, tmp_path):
    from s3fs import S3FileSystem

    bucket = S3FileSystem(key=KEY, secret=SECRET, endpoint_url=endpoint, use_listings_cache=False)
    bucket.mkdir("cases")
    stranger = f"cases/dvc/files/md5/00/{'0' * 30}"
    bucket.pipe(stranger, b"another project's object about a kettle")
    config = new / ".dvc/config"
    config.write_text(config.read_text().replace("../../remote", f"s3://cases/dvc\n    endpointurl = {endpoint}"))
    add_incidents(new, "monday", "kettle", "lamp")
    Project(new).release("v1")
    run(new, "dvc", "commit", "--force")
    run(new, "dvc", "push")

    clone = scenes.clone(new, "clone")
    run(clone, "git", "checkout", "v1")
    run(clone, "dvc", "repro", "--pull", "--force")
    assert cases(clone) == cases(new, "v1")
    bucket.get("cases", str(tmp_path / "before"), recursive=True)
    assert holders(tmp_path / "before", ASKED["kettle"])

    run(clone, "git", "checkout", "main")
    run(clone, "casemill", "erase", "kettle", "--reason", "consent withdrawn", "--yes")

    bucket.get("cases", str(tmp_path / "after"), recursive=True)
    assert holders(tmp_path / "after", ASKED["kettle"]) == []
    assert bucket.exists(stranger)
    assert failures(scenes.clone(clone, "later"), rebuild=True, remote=True) == []
