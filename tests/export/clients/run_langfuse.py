"""Uploads an export to a mock transport, and prints the body of each request."""

import json
import runpy

import httpx
from langfuse import Langfuse

bodies = []


def server(request):
    bodies.append(body := json.loads(request.content))
    times = dict.fromkeys(["createdAt", "updatedAt"], "2026-01-01T00:00:00Z")
    known = {"id": "1", "projectId": "1", "datasetId": "1", "status": "ACTIVE", "mediaReferences": []}
    return httpx.Response(200, json=body | known | times)


transport = httpx.Client(transport=httpx.MockTransport(server))
client = Langfuse(
    public_key="pk", secret_key="sk", base_url="http://langfuse.test", tracing_enabled=False, httpx_client=transport
)
runpy.run_path("upload.py")["upload"](client)
print(json.dumps(bodies))
