"""`research resume [RUN_ID]`"""

import argparse

from frontends.cli import options
from frontends.cli.output import check_output
from frontends.cli.terminal import command_line
from models.errors import SettingsError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run_id", nargs="?", default="", metavar="RUN_ID", help="default: the latest unfinished"
    )
    options.add_destination_option(parser)
    options.add_json_option(parser)


async def run(args: argparse.Namespace) -> int:
    check_output(args.output, may_have_fields=True)

    from frontends.cli.session import Session
    from runs.stored import Runs

    async with Runs() as runs:
        run_id = args.run_id or next((r.run_id for r in await runs.list() if r.resumable), "")
        if not run_id:
            raise SettingsError(f"No run is unfinished. To list them all: {command_line('runs')}")
        return await Session(runs, run_id, args).finish()
