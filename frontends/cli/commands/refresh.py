"""`research refresh RUN_ID [--check]`"""

import argparse
from collections.abc import Callable, Iterator

from frontends.cli import options
from frontends.cli.output import check_output, show_json
from frontends.cli.terminal import safe_line, say, show
from frontends.counting import count
from models.errors import SettingsError
from models.versions import SourceCheck


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("earlier", metavar="RUN_ID", help="the run whose report is refreshed")
    parser.add_argument(
        "--check",
        action="store_true",
        help="only say what no longer stands or cannot be read, and exit with 1 if anything",
    )
    options.add_version_options(parser)


async def run(args: argparse.Namespace) -> int:
    if args.check:
        return await _check(args)
    settings = options.settings_from(args)
    check_output(args.output)

    from frontends.cli.session import Session
    from runs.stored import Runs

    async with Runs() as runs:
        run_id = await runs.refresh(args.earlier, settings=settings)
        return await Session(runs, run_id, args).finish()


async def _check(args: argparse.Namespace) -> int:
    from environment.files import write_atomically
    from formats.addresses import FileNames
    from formats.export import check_place
    from formats.inline import to_json
    from runs.stored import Runs
    from runs.versions import finished_report

    if args.output:
        if args.output.suffix.lower() not in (".json", ".md", ".txt"):
            raise SettingsError("--check makes no report. Save what it finds as .json or .txt.")
        check_place(args.output)
    async with Runs() as runs:
        check = await runs.check_sources(args.earlier, settings=options.settings_from(args))
        sources = finished_report(await runs.get(check.run_id)).sources
    text = "\n".join(_lines(check, FileNames(sources).of))
    if args.json:
        show_json(check)
    elif text:
        show(text)
    if args.output:
        saved = to_json(check) if args.output.suffix.lower() == ".json" else f"{text}\n"
        write_atomically(args.output, saved.encode())
    stale, unread = len(check.stale), len(check.unread)
    say(f"{count(check.sources, 'source')}, {unread} unread; {count(stale, 'stale claim')}.")
    return 0 if check.is_current else 1


def _lines(check: SourceCheck, name_of: Callable[[str], str]) -> Iterator[str]:
    """A file goes by its name, as in the report. Only the JSON has its address."""
    from formats.review import where_they_differ

    for claim in check.stale:
        yield f"No longer stands ({safe_line(claim.id)}): {safe_line(claim.text)}"
        for passage in claim.passages:
            old, new = where_they_differ(safe_line(passage.old), safe_line(passage.new))
            name = safe_line(name_of(passage.url))
            yield f"  {name}\n  before: {old}\n  now:    {new or '(not found)'}"
    for problem in check.unread:
        yield safe_line(f"Could not be read: {name_of(problem.subject)}: {problem.reason}")
