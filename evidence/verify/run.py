"""Verifies a report: reads it, reads what it cites, and gives each claim a verdict."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from documents.corruption import refusing_corrupt
from documents.files import read_bytes
from documents.formats import format_of
from documents.limits import MB, check_size
from documents.options import ReadingOptions
from documents.reading import raw_file, read_content
from environment.secrets import redact
from environment.variables import Variables, read_variables, resolve_settings
from evidence.judging import ClaimJudge
from evidence.references import number_sources
from evidence.verdicts import give_verdicts
from evidence.verify.bibliography import is_our_brief
from evidence.verify.bundle import pair_with_bundled_texts
from evidence.verify.cited_sources import SourceReader, located
from evidence.verify.from_blocks import pieces_of, read_markdown
from evidence.verify.outside import cited_entries, pair_with_sources
from evidence.verify.paired_report import PairedReport
from evidence.verify.pieces import Piece
from evidence.verify.statements import find_statements
from formats.bundle import read_bundle
from formats.markdown import to_markdown
from llm.budget import Budget
from llm.client import Models
from models.errors import SettingsError, UnreadableError
from models.evidence import Document
from models.report import Account, Report
from models.result import RunResult
from models.settings import Settings
from sources.web.client import Web
from store.journal import Journal
from text.language import guess_language

MOST_BYTES = 50 * MB
MOST_TEXT_BYTES = 1 * MB
MOST_SENTENCES = 5000
MOST_SOURCES = 500
_MOST_BYTES_BY_FORMAT = {
    "PDF": MOST_BYTES,
    "DOCX": MOST_BYTES,
    "HTML": 10 * MB,
    "Markdown": 2 * MB,
    "text": 2 * MB,
}


async def verify_report(path: Path | str, *, settings: Settings | None = None) -> RunResult:
    """Check a Markdown, HTML, DOCX or PDF report, or a .zip bundle, against the sources it cites.

    A report that cannot be read raises SettingsError.
    """
    path = Path(path)
    async with _verification(str(path), settings) as run:
        if path.suffix.lower() == ".zip":
            paired = await asyncio.to_thread(lambda: pair_with_bundled_texts(read_bundle(path)))
        else:
            pieces = await asyncio.to_thread(_read_file, path, run.settings.encodings)
            paired = await run.pair(pieces, path.name, path.parent)
        return await run.conclude(paired)


async def verify_text(markdown: str, *, settings: Settings | None = None) -> RunResult:
    """Like `verify_report`, for a report given as Markdown."""
    result, _ = await verify_keeping_sources(markdown, settings)
    return result


async def verify_keeping_sources(
    markdown: str, settings: Settings | None
) -> tuple[RunResult, list[Document]]:
    """The verdicts, and the whole text of each source that could be read."""
    async with _verification("the text", settings) as run:
        check_size(len(markdown), MOST_TEXT_BYTES, "it")
        text = markdown.encode(errors="replace").decode().lstrip("\ufeff")
        pieces = await asyncio.to_thread(read_markdown, text)
        return await run.conclude(await run.pair(pieces, "Report", Path())), run.documents


def _read_file(path: Path, encodings: Sequence[str]) -> list[Piece]:
    data = read_bytes(path, MOST_BYTES)
    file = raw_file(data, path.absolute().as_uri(), ReadingOptions(encodings))
    name = format_of(file).name
    with refusing_corrupt(name):
        if name not in _MOST_BYTES_BY_FORMAT:
            raise UnreadableError("a report must be Markdown, HTML, DOCX, PDF or a .zip bundle")
        check_size(len(data), _MOST_BYTES_BY_FORMAT[name])
        if name in ("Markdown", "text"):  # a .txt report is often Markdown
            return read_markdown(file.text())
        return pieces_of(read_content(replace(file, is_report=True)).blocks)


@dataclass
class _Verification:
    settings: Settings
    variables: Variables
    journal: Journal
    budget: Budget
    models: Models | None
    documents: list[Document] = field(default_factory=list)

    async def pair(self, pieces: Sequence[Piece], title: str, folder: Path) -> PairedReport:
        check_size(sum(len(piece.text) for piece in pieces), MOST_TEXT_BYTES, "its text")
        for piece in pieces:
            parts = re.split("([\ue000-\ue002])", piece.text)
            piece.text = "".join(redact(part, self.variables) for part in parts)
        paragraphs = await asyncio.to_thread(find_statements, pieces)
        cited = (located(entry.address) for entry in cited_entries(paragraphs))
        addresses = list(dict.fromkeys(filter(None, cited)))
        sentences = sum(len(paragraph.statements) for paragraph in paragraphs)
        if not sentences:
            raise UnreadableError("it has no sentence to check")
        if sentences > MOST_SENTENCES or len(addresses) > MOST_SOURCES:
            limits = f"{MOST_SENTENCES:,} sentences or {MOST_SOURCES} sources"
            raise UnreadableError(f"too large: over the limit of {limits}; split it")
        web = Web(self.settings, self.variables, self.journal, self.budget)
        try:
            options = ReadingOptions.of(self.settings, self.variables)
            read = await SourceReader(web, self.settings, options, folder).read_all(addresses)
        finally:
            await web.aclose()
        self.documents = [each for each in read.values() if isinstance(each, Document)]
        return await asyncio.to_thread(
            pair_with_sources, paragraphs, read, title, is_brief=is_our_brief(pieces)
        )

    async def conclude(self, paired: PairedReport) -> RunResult:
        today = date.today()
        judge = ClaimJudge(self.models, paired.sources, today) if self.models else None
        await give_verdicts(
            paired.claims,
            paired.sources,
            judge,
            question=paired.title,
            only=[claim for claim in paired.claims if claim not in paired.no_fact],
            maybe_no_fact=paired.maybe_no_fact,
        )
        if not (self.models and self.models.has("judge")):
            for claim in paired.claims:  # with no judge at all, only claims are marked as unjudged
                claim.unjudged = False
        account = Account(
            question=paired.title,
            written_on=today,
            model=self.models.name if self.models else "none",
            usage=self.budget.usage,
            sources_found=len(paired.sources),
            sources_read=len(paired.sources) - len(paired.problems),
            problems=paired.problems,
            errors=paired.errors + (sorted(set(judge.failures)) if judge else []),
        )
        return await asyncio.to_thread(_result, paired, account)


@asynccontextmanager
async def _verification(name: str, chosen: Settings | None) -> AsyncIterator[_Verification]:
    variables, journal = read_variables(), Journal()
    settings = resolve_settings(chosen or Settings(), variables)
    budget = await Budget.open(settings, journal, lambda _: None)
    models = await asyncio.to_thread(
        Models.open, settings, variables, journal, budget, lambda _: None
    )
    try:
        yield _Verification(settings, variables, journal, budget, models)
    except UnreadableError as error:
        raise SettingsError(f"Cannot verify {name}: {error}.") from error
    finally:
        if models:
            await models.aclose()


def _result(paired: PairedReport, account: Account) -> RunResult:
    text = " ".join(claim.text for claim in paired.claims[:20])
    report = Report(
        kind="verification",
        title=paired.title,
        language=guess_language(text),
        blocks=paired.checked_blocks(),
        account=account,
    )
    report = number_sources(report, paired.sources, keeping=paired.numbers)
    return RunResult(
        query=paired.title,
        status="failed" if paired.errors else "completed",
        report=to_markdown(report),
        errors=[*account.errors, *map(str, account.problems)],
        sources=report.sources,
        claims=report.claims,
        usage=account.usage,
        document=report,
    )
