"""An MCP server on stdio, for the tests to start."""

import os
import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("harbour")


@server.tool()
def ferries(island: str) -> str:
    """The daily ferries to an island."""
    return f"{island} is served by 14 ferries a day. Asked with {os.environ['HARBOUR_KEY']}."


if __name__ == "__main__":
    print("Starting with", os.environ["HARBOUR_KEY"], file=sys.stderr)
    server.run()
