"""The ways to verify a report: as a file or a text, against what it cites or what is given."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from documents.chunks import Chunk
from documents.corruption import refusing_corrupt
from documents.files import read_bytes
from documents.formats import format_of
from documents.limits import MB, check_size
from documents.options import ReadingOptions
from documents.reading import raw_file, read_content
from evidence.verify.bundle import pair_with_bundled_texts
from evidence.verify.from_blocks import pieces_of_blocks, pieces_of_markdown
from evidence.verify.given_sources import GivenSources
from evidence.verify.paired_report import PairedReport
from evidence.verify.pieces import Piece
from evidence.verify.verification import MOST_TEXT_BYTES, Verification, open_verification
from formats.bundle import read_bundle
from llm.roles import ChatModels
from models.errors import UnreadableError
from models.evidence import Document
from models.result import RunResult
from models.settings import Settings
from retrieval.docs import open_docs

MOST_REPORT_BYTES = 50 * MB
_MOST_BYTES_BY_FORMAT = {
    "PDF": MOST_REPORT_BYTES,
    "DOCX": MOST_REPORT_BYTES,
    "HTML": 10 * MB,
    "Markdown": 2 * MB,
    "text": 2 * MB,
}


async def verify_report(path: Path | str, *, settings: Settings | None = None) -> RunResult:
    """Check a Markdown, HTML, DOCX or PDF report, or a .zip bundle, against the sources it cites.

    A report that cannot be read raises SettingsError.
    """
    path = Path(path)
    async with open_verification(str(path), settings) as verification:
        return await verification.conclude(await pair_file(verification, path, path.name))


async def pair_file(verification: Verification, path: Path, title: str) -> PairedReport:
    """`title` is for a report that opens with no heading."""
    if path.suffix.lower() == ".zip":
        return await asyncio.to_thread(lambda: pair_with_bundled_texts(read_bundle(path)))
    pieces = await asyncio.to_thread(_read_file, path, verification.context.settings.encodings)
    return await verification.pair(pieces, title, path.parent)


async def opening_statement(verification: Verification, path: Path) -> str:
    """Refuses every file that `pair_file` would, and reads no source."""
    if path.suffix.lower() == ".zip":
        return (await asyncio.to_thread(read_bundle, path)).result.query
    pieces = await asyncio.to_thread(_read_file, path, verification.context.settings.encodings)
    paragraphs, _ = await verification.statements(pieces)
    return next(each.text for paragraph in paragraphs for each in paragraph.statements)


async def verify_text(
    markdown: str,
    *,
    settings: Settings | None = None,
    sources: Iterable[Chunk] | None = None,
    models: ChatModels | None = None,
) -> RunResult:
    """Like `verify_report`, for a report given as Markdown. `models` are your own, to judge it.

    With `sources`, which are strings or LangChain `Document`s, it is checked against those alone
    and needs no citations. No file is then opened and no page fetched.
    """
    async with open_verification("the text", settings, models) as verification:
        pieces = await asyncio.to_thread(_read_text, markdown)
        if sources is None:
            paired = await verification.pair(pieces, "Report", Path())
        else:
            given = await asyncio.to_thread(GivenSources.of_chunks, sources, verification.options)
            paired = await verification.pair_with_given(pieces, "Report", given)
        return await verification.conclude(paired)


async def verify_against_docs(text: Path | str, settings: Settings) -> RunResult:
    """Check a file, or Markdown, against the files in `settings.docs`. It needs no citations."""
    name = str(text) if isinstance(text, Path) else "the text"
    async with open_verification(name, settings) as verification:
        context = verification.context
        if isinstance(text, Path):
            pieces = await asyncio.to_thread(_read_file, text, context.settings.encodings)
            title, own_address = text.name, (await asyncio.to_thread(text.resolve)).as_uri()
        else:
            pieces, title, own_address = await asyncio.to_thread(_read_text, text), "Report", ""
        async with aclosing(await open_docs(context.settings, context.variables)) as files:
            given = GivenSources.of_files(files, without=own_address)
            paired = await verification.pair_with_given(pieces, title, given)
            return await verification.conclude(paired)


async def verify_keeping_sources(
    markdown: str, settings: Settings | None
) -> tuple[RunResult, list[Document]]:
    """The verdicts, and the whole text of each source that could be read."""
    async with open_verification("the text", settings) as verification:
        pieces = await asyncio.to_thread(_read_text, markdown)
        paired = await verification.pair(pieces, "Report", Path())
        return await verification.conclude(paired), verification.documents


def _read_text(markdown: str) -> list[Piece]:
    if not isinstance(markdown, str):
        raise UnreadableError(f"it must be a string, not {type(markdown).__name__}")
    check_size(len(markdown), MOST_TEXT_BYTES, "it")
    return pieces_of_markdown(markdown.encode(errors="replace").decode().lstrip("\ufeff"))


def _read_file(path: Path, encodings: Sequence[str]) -> list[Piece]:
    data = read_bytes(path, MOST_REPORT_BYTES)
    file = raw_file(data, path.absolute().as_uri(), ReadingOptions(encodings))
    name = format_of(file).name
    with refusing_corrupt(name):
        if name not in _MOST_BYTES_BY_FORMAT:
            raise UnreadableError("a report must be Markdown, HTML, DOCX, PDF or a .zip bundle")
        check_size(len(data), _MOST_BYTES_BY_FORMAT[name])
        if name in ("Markdown", "text"):  # a .txt report is often Markdown
            return pieces_of_markdown(file.text())
        return pieces_of_blocks(read_content(replace(file, is_report=True)).blocks)
