"""The MCP server of `research mcp`."""
