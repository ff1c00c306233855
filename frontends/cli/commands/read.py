"""`research read FILE_OR_URL`"""

import argparse
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from environment.variables import read_variables, resolve_settings
from frontends.cli import options
from frontends.cli.output import show_json
from frontends.cli.terminal import safe_text, show
from models.errors import ResearchError, UnreadableError
from models.settings import Settings

if TYPE_CHECKING:
    from documents.view import BlockView, DocumentView


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("address", metavar="FILE_OR_URL", help="a file, or a page's address")
    options.add_json_option(parser)


async def run(args: argparse.Namespace) -> int:
    from sources.viewing import view_document

    variables = read_variables()
    settings = resolve_settings(Settings(), variables)
    try:
        document = await view_document(args.address, settings, variables)
    except UnreadableError as error:
        raise ResearchError(f"Cannot read {args.address}: {error}.") from error
    if args.json:
        show_json(document)
    else:
        show(safe_text("\n\n".join(_parts(document))))
    return 0


def _parts(document: "DocumentView") -> Iterator[str]:
    about = {
        "Title": document.title,
        "Author": document.author,
        "Published": document.published,
        "Address": document.url,
    }
    yield "\n".join(f"{name}: {value}" for name, value in about.items() if value)
    for place, blocks in groupby(document.blocks, _place):
        yield from [f"--- {place} ---"] if place else []
        yield from map(_shown, blocks)
    if document.unread:
        yield "\n".join(["--- left out ---", *document.unread])


def _place(block: "BlockView") -> str:
    page = f"page {block.page}" if block.page else ""
    label = block.page_label and f"printed as {block.page_label}"
    return ", ".join(filter(None, [block.place, page, label, "OCR" * block.ocr]))


def _shown(block: "BlockView") -> str:
    match block.kind:
        case "heading":
            return f"{'#' * min(block.level or 1, 6)} {block.text}"
        case "item":
            return f"{'  ' * ((block.level or 1) - 1)}- {block.text}"
        case "code":
            return f"```\n{block.text}\n```"
        case "table":
            rows = [f"| {' | '.join(row)} |" for row in block.rows or []]
            if block.header_rows and block.rows:
                rows.insert(block.header_rows, "|---" * len(block.rows[0]) + "|")
            return "\n".join(filter(None, [block.caption, *rows]))
    return block.text
