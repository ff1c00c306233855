"""`research doctor`"""

import argparse

from environment.variables import read_variables, resolve_settings
from frontends.cli import options
from frontends.cli.terminal import safe_line, say, show
from frontends.counting import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    options.add_source_options(parser)


async def run(args: argparse.Namespace) -> int:
    variables = read_variables()
    settings = resolve_settings(options.settings_from(args), variables)
    say("Making one small request to each model and search provider...")

    from frontends.cli.diagnosis import check_services

    faults = 0
    async for check in check_services(settings, variables):
        faults += not check.passed
        show(
            f"{'ok' if check.passed else 'FIX':<5}{safe_line(f'{check.subject}: {check.outcome}')}"
        )
    show(f"{count(faults, 'thing')} to fix." if faults else "Ready to research.")
    return 1 if faults else 0
