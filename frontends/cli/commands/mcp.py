"""`research mcp`"""

import argparse

from environment.extras import needs_extra
from frontends.cli import options
from models.errors import SettingsError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wait",
        type=float,
        default=25,
        metavar="SECONDS",
        help="how long a tool call waits before it returns the run's id (default: 25)",
    )
    options.add_run_options(parser)


async def run(args: argparse.Namespace) -> int:
    if not 0 <= args.wait <= 3600:
        raise SettingsError("--wait must be 0 to 3600 seconds.")
    settings = options.settings_from(args)
    with needs_extra("mcp", "The MCP server"):
        from frontends.mcp.server import open_server

    async with open_server(settings, args.wait) as server:
        await server.run_stdio_async()
    return 0
