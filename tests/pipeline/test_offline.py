import sys

from tests.workspaces import run

import casemill

# Every Python process of the build loads this, and finds the network unavailable.
NO_NETWORK = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        with open(os.environ["ATTEMPTS"], "a") as log:
            print(event, file=log)
        raise OSError("the network is unavailable")

sys.addaudithook(refuse)
"""


def test_a_build_makes_no_attempt_to_connect(tmp_path):
    root = casemill.init(tmp_path / "workspace", sample=True).root
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    attempts = tmp_path / "attempts"
    offline = {"PYTHONPATH": str(tmp_path), "ATTEMPTS": str(attempts), "DVC_NO_ANALYTICS": "", "CI": ""}

    run(root, "dvc", "repro", env=offline)
    assert not attempts.exists()

    run(root, sys.executable, "-c", "import socket; socket.getaddrinfo('127.0.0.1', 1)", env=offline, status=1)
    assert attempts.read_text() == "socket.getaddrinfo\n"
