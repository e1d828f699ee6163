"""Runs an exported config against a scripted OpenAI endpoint, and prints what it saw and which tests passed."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

seen, scores = {}, {}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request["model"] == "judge":
            message = {"content": json.dumps({"pass": script["judge"] == "supported", "reason": "-"})}
        else:
            asked = [message["content"] for message in request["messages"] if message["role"] == "user"][-1]
            seen[asked] = {
                tool["function"]["name"]: tool["function"]["description"] for tool in request.get("tools", ())
            }
            *steps, said = script[asked]
            functions = [step | {"arguments": json.dumps(step["arguments"])} for step in steps]
            calls = [{"id": "1", "type": "function", "function": function} for function in functions]
            message = {"content": said} | ({"tool_calls": calls} if calls else {})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"role": "assistant"} | message}]}).encode())


def evaluate(*arguments, **settings):
    command = ["promptfoo", "eval", "--no-cache", "--no-write", "--no-table", "-o", "out.json", *arguments]
    subprocess.run(command, env=os.environ | settings, stdout=sys.stderr)
    return json.loads(Path("out.json").read_bytes())["results"]["results"]


server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
Thread(target=server.serve_forever, daemon=True).start()
endpoint = {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "OPENAI_API_KEY": "none"}
for script in json.load(sys.stdin):  # noqa: B007  The endpoint reads it.
    for result in evaluate("-r", "openai:chat:agent", "--grader", "openai:chat:judge", **endpoint):
        scores.setdefault(result["testCase"]["description"], []).append(result["success"])
echoed = {result["testCase"]["description"]: result["response"]["output"] for result in evaluate("--grader", "echo")}
print(json.dumps({"seen": seen, "scores": scores, "echoed": echoed}))
