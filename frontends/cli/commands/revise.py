"""`research revise RUN_ID INSTRUCTION` and `research revise RUN_ID --from FILE.md`"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from environment.decoding import decode
from frontends.cli import options
from frontends.cli.output import check_output
from models.errors import SettingsError, UnreadableError

_MOST_BYTES = 4_000_000
_NOT_MARKDOWN = (".html", ".htm", ".pdf", ".docx", ".json", ".bib", ".zip")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("earlier", metavar="RUN_ID", help="the run whose report is revised")
    parser.add_argument(
        "instruction",
        nargs="?",
        type=options.question,
        metavar="INSTRUCTION",
        help="what to change, in quotes",
    )
    parser.add_argument(
        "--from",
        dest="edited",
        type=options.user_path,
        metavar="FILE.md",
        help="the report's Markdown as you edited it",
    )
    options.add_version_options(parser)


async def run(args: argparse.Namespace) -> int:
    settings = options.settings_from(args)
    check_output(args.output)
    if (args.instruction is None) == (args.edited is None):
        raise SettingsError("Give either an instruction or --from FILE.md.")

    from frontends.cli.session import Session
    from runs.stored import Runs

    async with Runs() as runs:
        encodings = (await runs.get(args.earlier)).settings.encodings
        markdown = args.edited and _read(args.edited, encodings)
        run_id = await runs.revise(
            args.earlier, args.instruction, markdown=markdown, settings=settings
        )
        return await Session(runs, run_id, args).finish()


def _read(path: Path, encodings: Sequence[str]) -> str:
    from documents.files import read_bytes

    if path.suffix.lower() in _NOT_MARKDOWN:
        raise SettingsError(f"--from takes Markdown, not {path.suffix}. Export the run as .md.")
    try:
        return decode(read_bytes(path, _MOST_BYTES), encodings)
    except UnreadableError as error:
        raise SettingsError(f"Cannot read {path}: {error}.") from error
