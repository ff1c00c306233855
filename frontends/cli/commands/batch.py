"""`research batch FILE_OR_FOLDER -o TABLE`"""

import argparse
import asyncio
import math
import shlex
from contextlib import aclosing
from typing import TYPE_CHECKING

from environment.variables import read_variables, resolve_settings
from frontends.cli import options
from frontends.cli.interrupts import if_interrupted
from frontends.cli.terminal import safe_line, say
from models.errors import RunError, SettingsError
from models.settings import Settings
from runs.batch.budget import BatchBudget

if TYPE_CHECKING:
    from runs.batch.questions import Questions
    from runs.batch.schedule import Schedule

_HOW_TO_GO_ON = "The same command again does only the unfinished rows."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=options.user_path,
        metavar="FILE_OR_FOLDER",
        help="a .csv, .xlsx or .txt of questions, or a folder: one row for each of its files",
    )
    options.add_destination_option(parser, "save as .csv, .xlsx or .jsonl", required=True)
    add("--question", metavar="TEXT", help='as "Who owns {company}?" (default: that column)')
    add("--sources-column", metavar="NAME", help="the column with each row's files or addresses")
    add(
        "--concurrency",
        type=_count,
        metavar="N",
        help="rows at once (default: 4, or as many as the workers take)",
    )
    add("--fresh", action="store_true", help="delete this batch's stored runs and start over")
    add = parser.add_argument_group("caps on the whole batch (the others are per row)").add_argument
    add("--max-total-cost", type=_amount, metavar="USD", help="money")
    add("--max-total-tokens", type=_count, metavar="N", help="tokens, in and out")
    add("--max-total-time", type=_amount, metavar="SECONDS", help="time, of this command")
    options.add_run_options(parser)


async def run(args: argparse.Namespace) -> int:
    from frontends.cli.batch_progress import show_lasting_lines
    from runs.batch.opening import open_batch
    from runs.batch.table import check_table_destination

    chosen = options.settings_from(args)
    settings = resolve_settings(chosen, read_variables())
    budgets = _budgets(args, settings)
    check_table_destination(args.output, args.file)
    table = await asyncio.to_thread(_read_input, args, settings)
    own = bool(args.sources_column) or args.file.is_dir()
    async with open_batch(
        args.file, chosen, budgets, args.concurrency, show_lasting_lines, own_sources=own
    ) as schedule:
        if await schedule.has_changed_settings():
            say(f"{args.file} was researched before, but with other settings or another model.")
        if args.fresh:
            await schedule.delete_runs()
        await schedule.load(table.rows)
        return await _run_rows(schedule, table, [*settings.wanted_fields], args)


def _read_input(args: argparse.Namespace, settings: Settings) -> "Questions":
    from runs.batch.folder import read_folder
    from runs.batch.named_sources import column_naming_files, with_named_sources
    from runs.batch.questions import read_questions

    path, column, variables = args.file, args.sources_column or "", read_variables()
    if path.is_dir():
        if column or "docs" in args:
            option = "--sources-column" if column else "--docs"
            raise SettingsError(f"Each file of a folder is read alone. Leave out {option}.")
        return read_folder(path, args.question, settings, variables, leave_out=[args.output])
    table = read_questions(path, args.question, settings.encodings, column)
    if column:
        return with_named_sources(table, column, path, settings, variables)
    if settings.docs and (likely := column_naming_files(table, path, settings, variables)):
        option = safe_line(f"--sources-column {shlex.quote(likely)}")
        say(f"Every row searches all of --docs. To keep each to the files it names, add {option}.")
    return table


async def _run_rows(
    schedule: "Schedule", table: "Questions", fields: list[str], args: argparse.Namespace
) -> int:
    from frontends.cli.batch_progress import BatchProgress
    from runs.batch.table import save_table

    batch_progress = BatchProgress(table, schedule)

    def save() -> bool:
        """Whether every row that asks a question has its answer."""
        batch_progress.close()
        save_table(args.output, table, schedule.outcomes, fields)
        answered = all(outcome.is_answered for outcome in schedule.outcomes.values())
        say(f"Saved to {args.output}: {batch_progress.summary()}.")
        if not answered:
            go_on = f"{_HOW_TO_GO_ON} Leave out --fresh." if args.fresh else _HOW_TO_GO_ON
            say(f"{schedule.stopped_because} {go_on}".strip())
        return answered

    def save_before_exit() -> None:
        try:
            save()
        except RunError as error:
            say(f"Error: {error}")

    with if_interrupted(save_before_exit):
        try:
            batch_progress.open()
            async with aclosing(schedule.run(args.max_total_time or math.inf)) as ended:
                async for attempts in ended:
                    batch_progress.show(attempts.row, attempts.outcome)
        except Exception:
            save_before_exit()
            raise
        return 0 if save() else 1


def _budgets(args: argparse.Namespace, settings: Settings) -> list[BatchBudget]:
    budgets = [
        BatchBudget("max_cost", args.max_total_cost, settings.max_cost),
        BatchBudget("max_tokens", args.max_total_tokens, settings.max_tokens),
    ]
    for budget in budgets:
        if budget.total and budget.row_cap and budget.row_cap > budget.total:
            raise SettingsError(f"{budget.option} is less than the cap on one row.")
    return [budget for budget in budgets if budget.total]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def _amount(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
