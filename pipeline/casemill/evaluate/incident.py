"""A failed trial as a new incident."""

import re
from pathlib import Path

from casemill.evaluate.runs import Run
from casemill.store.canonical import fingerprint, to_json
from casemill.store.errors import CasemillError
from casemill.store.files import write_text
from casemill.store.workspace import Workspace


def send_to_inbox(workspace: Workspace, run: Run, case_id: str, repeat: int | None) -> Path:
    """The file's stem is the incident's id. The same trace always gets the same one."""
    trial = run.trial(case_id, repeat)
    if trial["outcome"] != "fail":
        raise CasemillError(f"No such trial of {case_id} failed in {run.name}, so there is no incident.")
    # Letters only, because a long run of digits could be scrubbed as a personal number.
    mark = fingerprint([case_id, trial["messages"]])[:8].translate(str.maketrans("0123456789", "ghijklmnop"))
    incident_id = "-".join(["trial", re.sub(r"[^\w-]+", "-", case_id)[:60], mark])
    incident = {
        "id": incident_id,
        "time": trial["now"],
        "consent": "a trial of a case that is in the dataset",
        "error": trial["reason"],
        "metadata": {"from_case": case_id, "run": run.name, "system_version": trial["system_version"]},
        "tools": [{"type": "function", "function": tool} for tool in trial["tools"]],
        "messages": trial["messages"],
    }
    path = workspace.inbox / f"{incident_id}.jsonl"
    write_text(path, to_json({key: value for key, value in incident.items() if value is not None}) + "\n")
    return path
