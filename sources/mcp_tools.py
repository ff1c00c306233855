"""The tools of the MCP servers in a standard `mcpServers` file."""

import asyncio
import json
import warnings
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from langchain_core.tools import BaseTool

from environment.decoding import decode
from environment.extras import needs_extra
from environment.secrets import redact
from environment.variables import Variables
from models.errors import SettingsError, UnreadableError

START_SECONDS = 60


def read_mcp_servers(file: Path) -> dict[str, dict[str, Any]]:
    try:
        servers = json.loads(decode(file.read_bytes()))["mcpServers"]
        return {name: entry for name, entry in servers.items() if not entry.get("disabled")}
    except (OSError, UnreadableError, ValueError) as error:
        raise SettingsError(f"Cannot read the MCP file {file}: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise SettingsError(
            f'{file} must look like {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.'
        ) from error


def secrets_of(servers: dict[str, dict[str, Any]]) -> dict[str, str]:
    """The keys that the file hands its servers, under names that `redact` takes for secret."""
    found: dict[str, str] = {}
    for entry in servers.values():
        found |= {name: str(value) for name, value in (entry.get("env") or {}).items()}
        for header, value in (entry.get("headers") or {}).items():
            found[f"{header.upper()}_TOKEN"] = str(value).removeprefix("Bearer ")
    return found


@asynccontextmanager
async def open_mcp_tools(
    servers: dict[str, dict[str, Any]], variables: Variables
) -> AsyncIterator[list[BaseTool]]:
    """Each tool is named SERVER_TOOL, so that servers can't shadow one another, or ours."""
    with needs_extra("mcp", "Using MCP servers"), warnings.catch_warnings(action="ignore"):
        from langchain.mcp import MCPAdapter

    tools = []
    async with AsyncExitStack() as stack:
        for name, entry in servers.items():
            try:
                async with asyncio.timeout(START_SECONDS):
                    adapter = MCPAdapter({"mcpServers": {name: entry}})
                    offered = await (await stack.enter_async_context(adapter)).list_tools()
            except Exception as error:
                cause = redact(str(error), variables) or "it did not answer"
                raise SettingsError(f"The MCP server {name} did not start: {cause}") from None
            tools += [tool.model_copy(update={"name": f"{name}_{tool.name}"}) for tool in offered]
        yield tools
