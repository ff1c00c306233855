"""`research verify REPORT`"""

import argparse
import asyncio
from collections import Counter

from environment.variables import read_variables, resolve_settings
from formats.parts import FAILURES, Wording
from formats.working import cells_named
from frontends.cli import options
from frontends.cli.output import check_output, show_result
from frontends.cli.terminal import safe_line, say, show
from frontends.counting import count
from models.errors import SettingsError
from models.report import Sentence
from models.result import RunResult

_QUOTE_WIDTH = 240


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "report",
        type=options.user_path,
        metavar="REPORT",
        help="Markdown, HTML, DOCX, PDF, or a .zip bundle",
    )
    options.add_destination_option(parser, "also save the verdicts; .html shows each passage")
    options.add_json_option(parser)
    options.add_docs_option(parser, "a folder whose files the report may cite")
    parser.add_argument(
        "--against-docs",
        action="store_true",
        help="check it against the files under --docs alone; it then needs no citations",
    )
    options.add_model_options(parser)


async def run(args: argparse.Namespace) -> int:
    settings = options.settings_from(args)
    if not args.report.is_file():
        raise SettingsError(f"No such file: {args.report}")
    if args.against_docs and not resolve_settings(settings, read_variables()).docs:
        raise SettingsError("--against-docs needs --docs, with the files to check against.")
    if args.against_docs and args.report.suffix.lower() == ".zip":
        raise SettingsError("A bundle is checked against its own texts. Leave out --against-docs.")
    if args.output:
        if args.output.resolve() == args.report.resolve():
            raise SettingsError("-o names the report itself, which would be overwritten.")
        check_output(args.output)
    say(f"Checking {args.report} against its sources...")

    from evidence.verify.run import verify_against_docs, verify_report

    if args.against_docs:
        result = await verify_against_docs(args.report, settings)
    else:
        result = await verify_report(args.report, settings=settings)
    saved = await _save(result, args) if args.output and result.document else True
    if args.json:
        show_result(result, as_json=True)
    else:
        show(_listing(result))
    doubted = any(claim.verdict in FAILURES for claim in result.claims)
    return 1 if doubted or result.status == "failed" or not saved else 0


async def _save(result: RunResult, args: argparse.Namespace) -> bool:
    from formats.export import save_result

    try:
        await asyncio.to_thread(save_result, result, args.output)
    except (SettingsError, OSError) as error:
        say(f"Could not save {args.output}: {error}")
        return False
    say(f"Saved to {args.output}")
    return True


def _listing(result: RunResult) -> str:
    urls = {source.number: source.url for source in result.sources}
    lines = [line for claim in result.claims for line in _describe(claim, urls)]
    lines += map(safe_line, result.errors)
    verdicts = Counter(claim.verdict for claim in result.claims)
    counts = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.most_common())
    lines.append(f"{count(len(result.claims), 'claim')}{counts and ': '}{counts}")
    if verdicts["unchecked"]:
        lines.append("Unchecked: it passed the checks in code, and no model judged its meaning.")
    return "\n".join(lines)


def _describe(claim: Sentence, urls: dict[int, str]) -> list[str]:
    """A failure stands out in capitals, with its reason and what the source really says."""
    failed = claim.verdict in FAILURES
    details = [claim.reason] if claim.reason else []
    details += (f"= {calculation}" for calculation in claim.calculations)
    for citation in claim.citations:
        place = "COULD NOT BE READ" if citation.unread else Wording("en").place(citation)
        details.append(
            ", ".join(filter(None, [urls.get(citation.source), place, cells_named([citation])]))
        )
        if failed and citation.quote:
            cut = "..." if len(citation.quote) > _QUOTE_WIDTH else ""
            details.append(f'"{citation.quote[:_QUOTE_WIDTH]}{cut}"')
    verdict = str(claim.verdict).upper() if failed else claim.verdict
    rest = (f"{'':<14}{safe_line(detail)}" for detail in dict.fromkeys(details) if detail)
    return [f"{verdict:<14}{safe_line(claim.text)}", *rest, ""]
