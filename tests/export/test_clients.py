"""Each export in the target's real client, with telemetry off and no network.

CASEMILL_CLIENTS names a virtual environment with inspect-ai, langfuse and datasets. promptfoo must be on the PATH.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest
from tests.export.cases import ANSWERS, DEV, ODD

pytestmark = pytest.mark.clients

SCRIPTS = [
    {DEV[name]["goal"]: answers[side] for name, answers in ANSWERS.items()}
    | {DEV["judged"]["goal"]: ["Ha"], "judge": verdict}
    for side, verdict in enumerate(["supported", "contradicted"])
]
SWITCHES = (
    *(f"PROMPTFOO_DISABLE_{name}" for name in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")),
    "HF_HUB_OFFLINE",
    "HF_HUB_DISABLE_TELEMETRY",
)
# A network namespace with only a loopback device: promptfoo posts one event even with its telemetry off.
LOOPBACK_UP = (
    "import fcntl, os, socket, struct, sys;"
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
    "os.execv(sys.argv[1], sys.argv[1:])"
)


@pytest.fixture
def client(project, tmp_path):
    def run(target, *program, **filters):
        project.export(target, tmp_path / "导出 1", **filters)
        python = Path(os.environ["CASEMILL_CLIENTS"]).absolute() / "bin/python"
        program = program or [Path(__file__).parent / f"clients/run_{target}.py"]
        done = subprocess.run(
            ["unshare", "--map-root-user", "--net", python, "-c", LOOPBACK_UP, python, *program],
            cwd=tmp_path / "导出 1",
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)} | dict.fromkeys(SWITCHES, "1"),
            input=json.dumps(SCRIPTS),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=300,
        )
        return json.loads(done.stdout.splitlines()[-1])

    return run


def test_inspect_runs_the_task_and_gives_casemills_verdicts(client):
    found = client("inspect")
    assert found["scores"] == {name: ["C", "I"] for name in DEV}
    assert found["seen"].keys() == {case["goal"] for case in DEV.values()}
    assert (found["seen"]["帮我约Bob"]["create"], found["targets"]["four"], found["targets"]["odd"][0]) == (
        ODD,
        ["4"],
        ODD,
    )


def test_promptfoo_runs_the_config_and_gives_casemills_verdicts(client):
    found = client("promptfoo")
    assert found["scores"] == {name: [True, False] for name in DEV}
    assert found["seen"].keys() == {case["goal"] for case in DEV.values()}
    assert found["seen"]["帮我约Bob"]["create"] == ODD
    assert [json.loads(found["echoed"][name])[0]["content"] for name in ("four", "odd")] == ["4", ODD]


def test_langfuse_sends_the_items_unchanged(client):
    dataset, *items = client("langfuse")
    sent = {item["id"].removeprefix(f"{dataset['name']}-"): item for item in items}
    assert sent.keys() == DEV.keys()
    assert [sent[name]["input"]["messages"][0]["content"] for name in ("four", "odd")] == ["4", ODD]
    assert [sent[name]["expectedOutput"]["answers"][0] for name in ("four", "odd")] == ["4", ODD]


def test_datasets_loads_the_splits_unchanged(client):
    program = (
        "import datasets, json, os;"
        "print(json.dumps({split: list(rows) for split, rows in datasets.load_dataset(os.getcwd()).items()}))"
    )
    found = client("huggingface", "-c", program, split="all")
    assert {row["case_id"]: row["goal"] for row in found["dev"]} == {name: case["goal"] for name, case in DEV.items()}
    assert [json.loads(row["success_criteria"])[0]["contains"] for row in found["holdout"]] == [["Loa"]]
