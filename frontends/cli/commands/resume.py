"""`research resume [RUN_ID] [--retry]`"""

import argparse
from typing import TYPE_CHECKING

from frontends.cli import options
from frontends.cli.output import check_output
from frontends.cli.terminal import command_line
from models.errors import SettingsError

if TYPE_CHECKING:
    from runs.stored import Runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run_id", nargs="?", default="", metavar="RUN_ID", help="default: the latest unfinished"
    )
    parser.add_argument(
        "--retry",
        action="store_true",
        help="of a run that is over, make a version that does what failed or what a cap cut;"
        " only then can sources, models and caps be changed",
    )
    options.add_version_options(parser)


async def run(args: argparse.Namespace) -> int:
    settings = options.settings_from(args) if options.has_settings(args) else None
    if settings and not args.retry:
        raise SettingsError("A resumed run keeps its settings. Only --retry takes other ones.")
    check_output(args.output, may_have_fields=True)

    from frontends.cli.session import Session
    from runs.stored import Runs

    async with Runs() as runs:
        run_id = args.run_id or await _latest_unfinished(runs, or_retryable=args.retry)
        # A run that is not over does what failed by being resumed.
        if args.retry and (settings or not (await runs.get(run_id)).resumable):
            run_id = await runs.retry(run_id, settings=settings)
        return await Session(runs, run_id, args).finish()


async def _latest_unfinished(runs: "Runs", *, or_retryable: bool) -> str:
    for run in await runs.list():
        if run.resumable:
            return run.run_id
        if or_retryable and not run.next_versions:
            result = (await runs.get(run.run_id)).result
            if result and result.retryable:
                return run.run_id
    raise SettingsError(f"No run is unfinished. To list them all: {command_line('runs')}")
