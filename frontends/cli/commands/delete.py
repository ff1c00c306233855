"""`research delete RUN_ID`"""

import argparse

from frontends.cli.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN_ID")
    parser.add_argument(
        "--from-index",
        action="store_true",
        help="also clear the text of its --docs files from the index that runs share",
    )


async def run(args: argparse.Namespace) -> int:
    from runs.stored import Runs

    async with Runs() as runs:
        await runs.delete(args.run_id, from_index=args.from_index)
    say(f"Deleted run {args.run_id}. Files that it saved are left as they are.")
    return 0
