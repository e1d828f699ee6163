"""Each trial's mock tools, over MCP on loopback."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import Any

import uvicorn
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from casemill.evaluate.turn import Conversation, Stopped
from casemill.grading.world import ToolResult


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Ctrl-C is for the run."""
        return nullcontext()


class ToolServer:
    """One server for the run. A secret in the address tells the trials apart."""

    def __init__(self) -> None:
        self._conversations: dict[str, Conversation] = {}
        self._port = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        mcp = Server("casemill", on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        app = mcp.streamable_http_app(streamable_http_path="/{secret}/mcp", json_response=True, stateless_http=True)
        server = _Uvicorn(uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=1))
        # Connections wait in this socket's queue until the server has started.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            # Inherited by each connection, which would otherwise stall 40 ms on every answer.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._port = listener.getsockname()[1]
            serving = asyncio.create_task(server.serve([listener]))
            try:
                yield
            finally:
                server.should_exit = True
                await serving

    @contextmanager
    def offering(self, conversation: Conversation) -> Iterator[str]:
        """The address at which this trial's tools answer."""
        secret = conversation.memory.setdefault("mcp_secret", secrets.token_hex(16))
        self._conversations[secret] = conversation
        try:
            yield f"http://127.0.0.1:{self._port}/{secret}/mcp"
        finally:
            del self._conversations[secret]

    def _conversation(self, context: ServerRequestContext[Any, Any]) -> Conversation:
        secret = context.request.path_params["secret"] if context.request else None
        if secret not in self._conversations:
            raise MCPError(types.INVALID_REQUEST, "No trial is under way at this address.")
        return self._conversations[secret]

    async def _list_tools(self, context: ServerRequestContext[Any, Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name, description=tool.description, input_schema={"type": "object"} | tool.parameters
                )
                for tool in self._conversation(context).world.tools.values()
            ]
        )

    async def _call_tool(
        self, context: ServerRequestContext[Any, Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            result = self._conversation(context).call(call.name, call.arguments or {})
        except Stopped:
            result = ToolResult("The trial has ended. Make no more calls.", is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=result.content)], is_error=result.is_error)
