import pytest
from tests.workspaces import build, write_lines

import casemill
from casemill.store.documents import to_yaml
from casemill.store.version import VERSION

MARKUP = "<b>行李</b>"


def authored(number, **fields):
    goal = ["Where is my bag?", "Refund the ticket", "我的行李在哪里", "Change my seat", "Is lunch served on board?"][
        number
    ]
    return {"case_id": f"c{number}", "goal": goal, "split": "dev", "success_criteria": [{"type": "reply"}], **fields}


def recorded(number, day, device):
    return {
        "id": f"i{number}",
        "time": f"{day}T10:00:00+00:00",
        "consent": True,
        "metadata": {"device": device},
        "input": f"Question {'xyz'[number] * 9}, from dana@mailbox.test",
        "output": "No idea.",
    }


def set_params(root, **sections):
    (root / "params.yaml").write_text(to_yaml({"casemill_version": VERSION, **sections}), encoding="utf-8")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Five authored cases, three pending incidents and one bad line, under a path that a glob would misread."""
    project = casemill.init(tmp_path_factory.mktemp("audit") / "it's [a]=b")
    root = project.root
    cases = [
        authored(0, slices=["topic:bags", "device:ios"], risk="high", behaviours=["finds-bags"], group_id="g"),
        authored(1, slices=["topic:refund", "device:ios"], source="synthetic", split="holdout"),
        authored(2, slices=["topic:bags", f"topic:{MARKUP}"], group_id="g"),
        authored(3, slices=["=1+1:x"]),
        authored(4),
    ]
    write_lines(root / "data/cases/cases.jsonl", [*cases, {"case_id": "no goal"}])
    incidents = [recorded(0, "2020-01-01", "web"), recorded(1, "2020-06-01", "web"), recorded(2, "2020-06-11", "watch")]
    write_lines(root / "data/inbox/incidents.jsonl", incidents)
    behaviours = [{"id": name, "statement": "-"} for name in ("finds-bags", "apologises")]
    (root / "data/spec.yaml").write_text(to_yaml({"behaviours": behaviours}))
    set_params(
        root,
        coverage={"targets": {"topic:*": 2, "topic:refund": 1, "language:ja": 3}},
        slices={"rules": {"own:never": "false"}},
    )
    build(root)
    return project
