"""Short ways to write conversations."""

import json


def user(text):
    return [{"role": "user", "content": text}]


def says(text):
    return [{"role": "assistant", "content": text}]


def calls(name, arguments=None, result="ok", call_id="c"):
    request = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments or {})}}
    content = result if isinstance(result, str) else json.dumps(result)
    return [
        {"role": "assistant", "content": None, "tool_calls": [request]},
        {"role": "tool", "tool_call_id": call_id, "name": name, "content": content},
    ]


def incident(*parts, incident_id="inc-1", **more):
    """As the inbox reader yields it."""
    messages = [message for part in parts for message in part]
    base = {"incident_id": incident_id, "format": "plain", "file": "f.jsonl", "line": 1, "consent": True, "tools": []}
    return base | {"messages": messages} | more


def annotation(**answers):
    return {"incident_id": "inc-1", "file": "f.csv", "line": 2, "reviewer": "desk", "decision": "promote"} | answers
