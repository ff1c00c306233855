"""`research worker`"""

import argparse

from environment.extras import needs_extra
from frontends.cli.terminal import say
from models.errors import SettingsError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--concurrency", type=int, default=4, metavar="N", help="runs at once (default: 4)"
    )


async def run(args: argparse.Namespace) -> int:
    if args.concurrency < 1:
        raise SettingsError("--concurrency must be at least 1.")
    with needs_extra("postgres", "A worker"):
        from runs.worker import work

    await work(args.concurrency, say)
    return 0
