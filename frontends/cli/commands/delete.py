"""`research delete RUN_ID`"""

import argparse

from frontends.cli.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN_ID")


async def run(args: argparse.Namespace) -> int:
    from runs.stored import Runs

    async with Runs() as runs:
        await runs.delete(args.run_id)
    say(f"Deleted run {args.run_id}. Files that it saved are left as they are.")
    return 0
