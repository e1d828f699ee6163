"""Inboxes made from inline data, and a short spelling of what is read from them."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from casemill.intake.inbox import read_inbox
from casemill_schemas.params.intake import IntakeParams
from casemill_schemas.records import Bundle


class Read(NamedTuple):
    incidents: list
    annotations: list
    waiting: list
    rejects: list

    @property
    def incident(self):
        assert not self.rejects
        (only,) = self.incidents
        return only

    @property
    def reasons(self):
        return [reject["reason"] for reject in self.rejects]

    def without_places(self):
        return [[without_place(record) for record in records] for records in self]


def without_place(record):
    return {key: value for key, value in record.items() if key not in ("file", "line")}


def read_folder(folder, **params):
    found = Read([], [], [], [])
    for item in read_inbox(folder, IntakeParams(**params)):
        if not isinstance(item, Bundle):
            found.rejects.append(item)
        elif item.incident:
            found.incidents.append(item.incident)
            found.annotations.extend(item.annotations)
        else:
            found.waiting.extend(item.annotations)
    return found


def read(*files, **params):
    """Each file is bytes, text, a list of records for JSON Lines, or one record. None has a telling name."""
    with tempfile.TemporaryDirectory() as folder:
        for number, content in enumerate(files):
            (Path(folder) / f"file{number}").write_bytes(as_bytes(content))
        return read_folder(Path(folder), **params)


def as_bytes(content):
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    elif isinstance(content, dict):
        content = json.dumps(content, indent=1)
    return content.encode() if isinstance(content, str) else content


def script(incident):
    """A line for each text, call and result."""
    lines = []
    for message in incident["messages"]:
        agent = f"[{message['agent']}] " if "agent" in message else ""
        if message["role"] == "tool":
            lines.append(f"{agent}{message['name']} {'!' if message.get('is_error') else '='}> {message['content']}")
        elif message["content"]:
            lines.append(f"{agent}{message['role']}: {message['content']}")
        for call in message.get("tool_calls", ()):
            lines.append(f"{agent}{call['function']['name']}({call['function']['arguments'].replace(' ', '')})")
    return lines


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def system(text):
    return {"role": "system", "content": text}


def calls(name, id="c1", **arguments):
    call = {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def result(text, id="c1"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def observation(id, input, output, second=0, **more):
    start = f"2026-05-01T10:00:{second:02}Z"
    return {
        "id": id,
        "traceId": "t1",
        "type": "GENERATION",
        "startTime": start,
        "input": input,
        "output": output,
        **more,
    }


WEATHER = ["user: Rain?", 'weather({"city":"Oslo"})', "weather => wet", "assistant: Yes."]
HISTORY = [user("Rain?"), calls("weather", city="Oslo"), result("wet")]
