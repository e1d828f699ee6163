"""Which agent the options name, and how to start it."""

import asyncio
import re
import shlex
import shutil
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from casemill.evaluate.keys import api_key
from casemill.evaluate.turn import Conversation
from casemill.evaluate.user_code import files_digest, load_module, source_digest
from casemill.store.canonical import fingerprint
from casemill.store.errors import CasemillError
from casemill_schemas.runs import RunOptions, host_of

PlayTurn = Callable[[Conversation], Awaitable[None]]
_PYTHON = re.compile(r"(?P<module>.+\.py|[\w.]+(?=:))(?::(?P<name>\w+))?")


class Agent(NamedTuple):
    label: str  # safe to store: a URL or a command line may hold a key
    code: str | None  # a digest of what can be seen of its code
    start: Callable[[AsyncExitStack], Awaitable[PlayTurn]]


def choose_agent(agent: str | Callable[..., Any] | None, options: RunOptions, root: Path) -> Agent:
    if bool(agent) == bool(options.base_url):
        raise CasemillError("Name one agent: either --agent, or --base-url with --model.")
    if not agent:
        return Agent(f"{options.model} at {_host(str(options.base_url))}", None, partial(_start_endpoint, options))
    if callable(agent):
        name = getattr(agent, "__qualname__", type(agent).__qualname__)
        return _function(name, agent, fingerprint([source_digest(agent), name])[:12], options)
    if agent.startswith(("http://", "https://")):
        return Agent(_host(agent), fingerprint(urlsplit(agent).path)[:12], partial(_start_http, agent, options))
    python = _PYTHON.fullmatch(agent)
    if python and (" " not in agent or Path(python["module"]).is_file() or (root / python["module"]).is_file()):
        module, name = load_module(python["module"], root), python["name"] or "agent"
        if not callable(function := getattr(module, name, None)):
            raise CasemillError(f"{python['module']} has no function {name}. Name yours as {python['module']}:NAME.")
        return _function(agent, function, fingerprint([source_digest(module), name])[:12], options)
    return _command(agent, options)


def _host(url: str) -> str:
    try:
        return host_of(url)
    except ValueError as error:
        raise CasemillError(f"The agent's URL is not valid: {error}.") from None


def _within(seconds: float, play_turn: PlayTurn) -> PlayTurn:
    async def timed(conversation: Conversation) -> None:
        async with asyncio.timeout(seconds):
            await play_turn(conversation)

    return timed


async def _start_endpoint(options: RunOptions, stack: AsyncExitStack) -> PlayTurn:
    from casemill.evaluate.agents.endpoint import play_turn
    from casemill.evaluate.chat import Chat

    chat = Chat(str(options.base_url), str(options.model), api_key(options.api_key_env), options)
    return partial(play_turn, await stack.enter_async_context(aclosing(chat)), options.parameters)


def _function(label: str, function: Callable[..., Any], code: str | None, options: RunOptions) -> Agent:
    from casemill.evaluate.agents.function import play_turn
    from casemill.evaluate.agents.threads import DaemonThreads

    async def start(stack: AsyncExitStack) -> PlayTurn:
        return _within(options.timeout, partial(play_turn, function, stack.enter_context(closing(DaemonThreads()))))

    return Agent(label, code, start)


def _command(line: str, options: RunOptions) -> Agent:
    try:
        command = shlex.split(line) or [line]
    except ValueError as error:
        raise CasemillError(f"--agent is not a valid command line: {error}.") from None
    if not shutil.which(command[0]):
        raise CasemillError("--agent is neither FILE.py:FUNCTION, a URL, nor a program that can be found and run.")
    files = [Path(word) for word in command if len(word) < 255 and Path(word).is_file()]

    async def start(stack: AsyncExitStack) -> PlayTurn:
        from casemill.evaluate.agents.external import run_command

        return _within(options.timeout, await _with_tools(partial(run_command, command), stack))

    label = " ".join(dict.fromkeys(path.name for path in (Path(command[0]), *files)))
    return Agent(label, fingerprint([command, files_digest(files)])[:12], start)


async def _start_http(url: str, options: RunOptions, stack: AsyncExitStack) -> PlayTurn:
    import httpx2

    from casemill.evaluate.agents.external import post

    headers = {"Authorization": f"Bearer {api_key(options.api_key_env)}"} if options.api_key_env else {}
    client = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=None))
    return await _with_tools(partial(post, client, url, options), stack)


async def _with_tools(send: Callable[..., Awaitable[str]], stack: AsyncExitStack) -> PlayTurn:
    from casemill.evaluate.agents.external import play_turn
    from casemill.evaluate.agents.tool_server import ToolServer

    server = ToolServer()
    await stack.enter_async_context(server.running())
    return partial(play_turn, server, send)
