"""The tools of the MCP servers in a standard `mcpServers` file."""

import asyncio
import json
import re
import tempfile
import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from langchain_core.tools import BaseTool
from pydantic import ValidationError

from environment.decoding import decode
from environment.extras import needs_extra
from environment.secrets import redact
from environment.variables import Variables, read_variables
from models.errors import SettingsError, UnreadableError

if TYPE_CHECKING:
    from fastmcp.client.transports.config import MCPConfigTransport

START_SECONDS = 60
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")


def read_mcp_servers(file: Path) -> dict[str, dict[str, Any]]:
    try:
        servers = json.loads(decode(file.expanduser().read_bytes()))["mcpServers"]
        secrets_of(servers)  # raises for an "env" or "headers" that is no object
        enabled = {name: entry for name, entry in servers.items() if not entry.get("disabled")}
    except (OSError, UnreadableError, ValueError) as error:
        raise SettingsError(f"Cannot read the MCP file {file}: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise SettingsError(
            f'{file} must look like {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.'
        ) from error
    variables = read_variables()

    def value_of(match: re.Match[str]) -> str:
        value = variables.get(match["name"], match["default"])
        if value is None:
            raise SettingsError(f"{file} uses {match[0]}, but {match['name']} is not set.")
        return value

    return {name: _expanded(entry, value_of) for name, entry in enabled.items()}


def _expanded(data: Any, value_of: Callable[[re.Match[str]], str]) -> Any:
    match data:
        case dict():
            return {name: _expanded(item, value_of) for name, item in data.items()}
        case list():
            return [_expanded(item, value_of) for item in data]
        case str():
            return _VARIABLE.sub(value_of, data)
    return data


def secrets_of(servers: dict[str, dict[str, Any]]) -> dict[str, str]:
    """The keys that the file hands its servers, under names that `redact` takes for secret.

    Each name starts with its server's, so that none replaces another, or is taken for our own.
    """
    found: dict[str, str] = {}
    for server, entry in servers.items():
        for name, value in (entry.get("env") or {}).items():
            found[f"{server}:{name}"] = str(value)
        for header, value in (entry.get("headers") or {}).items():
            found[f"{server}:{header.upper()}_TOKEN"] = str(value).removeprefix("Bearer ")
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
            log = stack.enter_context(_new_log())
            try:
                async with asyncio.timeout(START_SECONDS):
                    adapter = MCPAdapter(_transport(name, entry, log))
                    offered = await (await stack.enter_async_context(adapter)).list_tools()
            except Exception as error:
                cause = redact(_why_not_started(error, log), {**secrets_of(servers), **variables})
                raise SettingsError(f"The MCP server {name} did not start: {cause}") from None
            tools += [tool.model_copy(update={"name": f"{name}_{tool.name}"}) for tool in offered]
        yield tools


def _new_log() -> TextIO:
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")


def _transport(name: str, entry: dict[str, Any], log: TextIO) -> "MCPConfigTransport":
    """A server's process ends with the run, and its own messages stay off the terminal."""
    from fastmcp.client.transports import StdioTransport
    from fastmcp.client.transports.config import MCPConfigTransport

    configured = MCPConfigTransport({"mcpServers": {name: entry}})
    if isinstance(process := configured.transport, StdioTransport):
        process.log_file, process.keep_alive = log, False
    return configured


def _why_not_started(error: Exception, log: TextIO) -> str:
    if isinstance(error, ValidationError):  # its text quotes pieces of the entry, keys too
        return 'its entry needs a "command", with "args" as a list, or else a "url".'
    log.seek(0)
    last_line = log.read().strip().splitlines()[-1:]
    return ". It said: ".join([str(error) or "it did not answer", *last_line])
