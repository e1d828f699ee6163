"""An agent in another process: a command or an HTTP service. Both get one JSON request for each turn."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import httpx2
import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from casemill.evaluate.agents.tool_server import ToolServer
from casemill.evaluate.turn import Conversation, CouldNotRun, Turn
from casemill_schemas.runs import RunOptions

Send = Callable[[dict[str, Any], Conversation], Awaitable[str]]
LONGEST_BACK_OFF = 60


class _Usage(BaseModel):
    input_tokens: int
    output_tokens: int


class _Envelope(BaseModel):
    """Any other output is the reply itself, which may well be JSON."""

    model_config = ConfigDict(extra="forbid")
    reply: str | None
    usage: _Usage | None = None


async def play_turn(server: ToolServer, send: Send, conversation: Conversation) -> None:
    turn = Turn(conversation)
    names = ("case_id", "repeat", "now", "system_prompt", "messages", "tools")
    with server.offering(conversation) as url:
        output = await send({name: getattr(turn, name) for name in names} | {"mcp_url": url}, conversation)
    try:
        envelope = _Envelope.model_validate_json(output)
    except ValidationError:
        envelope = _Envelope(reply=output)
    if envelope.usage:
        turn.add_usage(envelope.usage.input_tokens, envelope.usage.output_tokens)
    conversation.step({"role": "assistant", "content": envelope.reply or ""})


async def run_command(command: Sequence[str], request: dict[str, Any], _: Conversation) -> str:
    pipe = asyncio.subprocess.PIPE
    environment = os.environ | {"CASEMILL_MCP_URL": request["mcp_url"], "CASEMILL_NOW": request["now"] or ""}
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except OSError as error:
        raise CouldNotRun("infrastructure", f"the agent could not be started: {error.strerror}") from None
    try:
        output, errors = await process.communicate(orjson.dumps(request) + b"\n")
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
        raise
    if process.returncode:
        last_lines = " ".join(errors.decode(errors="replace").strip().splitlines()[-3:])
        raise CouldNotRun("crash", f"the agent exited with status {process.returncode}: {last_lines}")
    return output.decode(errors="replace").rstrip("\r\n")


async def post(
    client: httpx2.AsyncClient, url: str, options: RunOptions, request: dict[str, Any], conversation: Conversation
) -> str:
    known = len(conversation.messages)
    for attempt in range(options.retries + 1):
        try:
            async with asyncio.timeout(options.timeout):
                response = await client.post(url, json=request)
        except httpx2.HTTPError as error:
            raise CouldNotRun("infrastructure", f"the agent could not be reached: {error}") from None
        # Once it has called a tool, a second attempt would find another world.
        if response.status_code not in (429, 503) or len(conversation.messages) > known or attempt == options.retries:
            break
        asked = response.headers.get("retry-after", "")
        delay = min(int(asked) if asked.isdecimal() else 0.5 * 2**attempt, LONGEST_BACK_OFF)
        conversation.waited += delay + response.elapsed.total_seconds()
        await asyncio.sleep(delay)
    if not response.is_success:
        raise CouldNotRun("infrastructure", f"the agent answered with HTTP {response.status_code}: {response.text}")
    return response.text
