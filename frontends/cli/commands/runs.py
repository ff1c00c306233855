"""`research runs [TEXT]`"""

import argparse
import shutil
import sys

from pydantic import RootModel

from frontends.cli import options
from frontends.cli.output import show_json
from frontends.cli.terminal import safe_line, say, show
from models.run import RunSummary

_LEAST_QUESTION_WIDTH = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text",
        nargs="?",
        default="",
        metavar="TEXT",
        help="list only the runs whose question holds these words",
    )
    options.add_json_option(parser)


async def run(args: argparse.Namespace) -> int:
    from runs.stored import Runs

    async with Runs() as runs:
        found = await runs.list(search=args.text)
    if args.json:
        show_json(RootModel[list[RunSummary]](found))
    elif found:
        show(_table([("RUN", "STARTED", "STATUS", "COST", "QUESTION"), *map(_cells, found)]))
    else:
        say("No stored run mentions that." if args.text else "No runs are stored yet.")
    return 0


def _cells(summary: RunSummary) -> tuple[str, ...]:
    cost = summary.usage.cost_usd
    return (
        summary.run_id,
        f"{summary.created_at.astimezone():%Y-%m-%d %H:%M}",
        summary.status,
        "-" if cost is None else f"${cost:.4f}",
        _version(summary) + safe_line(summary.query),
    )


def _version(summary: RunSummary) -> str:
    if summary.version == 1:
        return ""
    origin = f", from {summary.previous_version}" if summary.previous_version else ""
    return f"(version {summary.version}{origin}) "


def _table(rows: list[tuple[str, ...]]) -> str:
    """The last column is cut to fit a terminal, and left whole for a pipe."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    lines = []
    for *cells, question in rows:
        start = "".join(cell.ljust(width + 2) for cell, width in zip(cells, widths, strict=True))
        room = max(shutil.get_terminal_size().columns - len(start), _LEAST_QUESTION_WIDTH)
        if sys.stdout.isatty() and len(question) > room:
            question = f"{question[: room - 3]}..."
        lines.append(start + question)
    return "\n".join(lines)
