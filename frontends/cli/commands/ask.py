"""`research ask RUN_ID QUESTION`"""

import argparse

from frontends.cli import options
from frontends.cli.output import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("earlier", metavar="RUN_ID", help="the run whose evidence comes first")
    parser.add_argument("query", type=options.question, metavar="QUESTION", help="in quotes")
    options.add_destination_option(parser)
    options.add_json_option(parser)
    options.add_approve_option(parser)
    options.add_run_options(parser)


async def run(args: argparse.Namespace) -> int:
    settings = options.settings_from(args)
    check_output(args.output, may_have_fields="output_schema" in args)

    from frontends.cli.session import Session
    from runs.stored import Runs

    async with Runs() as runs:
        run_id = await runs.follow_up(args.earlier, args.query, settings=settings)
        return await Session(runs, run_id, args).finish()
