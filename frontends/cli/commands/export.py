"""`research export RUN_ID -o FILE`"""

import argparse

from frontends.cli import options
from frontends.cli.output import check_output
from frontends.cli.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN_ID")
    options.add_destination_option(parser, required=True)


async def run(args: argparse.Namespace) -> int:
    check_output(args.output, may_have_fields=True)

    from runs.stored import Runs

    async with Runs() as runs:
        await runs.export(args.run_id, args.output)
    say(f"Saved to {args.output}")
    return 0
