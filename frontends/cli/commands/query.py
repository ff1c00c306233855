"""`research [QUERY]`"""

import argparse
from typing import NoReturn

from frontends.cli import options
from frontends.cli.output import DEFAULT_QUERY, check_output
from frontends.cli.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="?",
        type=options.question,
        default=DEFAULT_QUERY,
        metavar="QUERY",
        help="the question, in quotes (default: the latest in AI safety)",
    )
    options.add_destination_option(parser)
    options.add_json_option(parser)
    options.add_approve_option(parser)
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    options.add_run_options(parser)


async def run(args: argparse.Namespace) -> int:
    settings = options.settings_from(args)
    check_output(args.output, may_have_fields="output_schema" in args)

    from frontends.cli.session import Session
    from runs.stored import Runs

    async with Runs() as runs:
        return await Session(runs, await runs.create(args.query, settings=settings), args).finish()


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import PackageNotFoundError, version

        try:
            show(f"research-graph {version('research-graph')}")
        except PackageNotFoundError:
            show("research-graph, from a checkout that is not installed")
        parser.exit()
