"""Short ways to scrub a few records, with and without a workspace."""

import json
import shutil

import orjson
import yaml
from tests.workspaces import write_lines

from casemill.scrub.jobs import Job, run_jobs
from casemill.stages.table import run_stage
from casemill.store.batches import Row, content_name, read_batch, record_of
from casemill.store.workspace import Workspace
from casemill_schemas.params.scrub import ScrubParams

PLACE = {"file": "export.jsonl", "line": 1}


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def call(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "c1", "type": "function", "function": function}],
    }


def result(value):
    content = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return {"role": "tool", "tool_call_id": "c1", "name": "look_up", "content": content}


def incident(*messages, **fields):
    return {"incident_id": "inc-1", "format": "plain", "messages": list(messages), "tools": [], **PLACE, **fields}


def annotation(**fields):
    return {"incident_id": "inc-1", "reviewer": "owner", "decision": "promote", **PLACE, **fields}


def scrub_rows(raw, *annotations, archive=(), **params):
    job = Job(orjson.dumps([raw, annotations]), archive)
    (rows,) = run_jobs(ScrubParams(**params).model_dump_json(), [job])
    return list(map(Row._make, orjson.loads(rows)))


def records(rows):
    return [record_of(row.messages, row.tools, row.record) for row in rows]


def scrub(raw, *annotations, **options):
    return records(scrub_rows(raw, *annotations, **options))


def contents(*messages, **params):
    (scrubbed,) = scrub(incident(*messages), **params)
    return [message["content"] for message in scrubbed["messages"]]


def arguments_of(message):
    return json.loads(message["tool_calls"][0]["function"]["arguments"])


def stage(root):
    run_stage(Workspace(root), "scrub")
    return list(read_batch(Workspace(root).table("scrub", "batch")))


def archive(root):
    batch = Workspace(root).table("scrub", "batch")
    stored = Workspace(root).archive / content_name("batch", batch)
    shutil.copyfile(batch, stored)
    stored.with_name(f"{stored.name}.dvc").touch()


def set_params(root, **sections):
    path = root / "params.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text(encoding="utf-8")) | sections), encoding="utf-8")


def write_inbox(root, count):
    def conversation(number):
        person = {"first_name": "Zorbu", "phone": f"1391234{number:04}"}
        return [user(f"Where is order {number}, please?"), call("look_up"), result(person), assistant("Soon, Zorbu.")]

    incidents = [{"id": f"inc-{number}", "messages": conversation(number)} for number in range(count)]
    write_lines(root / "data/inbox/export.jsonl", incidents)
