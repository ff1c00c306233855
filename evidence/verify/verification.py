"""One verification: pairs a report's statements with sources, and gives each claim a verdict."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from documents.limits import MB, check_size
from documents.options import ReadingOptions
from documents.problems import by_reason
from environment.secrets import redact, secrets_in
from environment.variables import read_variables, resolve_settings
from evidence.judging import ClaimJudge
from evidence.references import number_sources
from evidence.verdicts import give_verdicts
from evidence.verify.attribution import Attribution, statements_citing
from evidence.verify.bibliography import is_our_brief
from evidence.verify.cited_sources import SourceReader, source_address
from evidence.verify.given_sources import GivenSources
from evidence.verify.paired_report import PairedReport
from evidence.verify.pairing import cited_entries, pair_with_sources
from evidence.verify.pieces import Piece
from evidence.verify.statements import StatementBlock, find_statements
from formats.addresses import FileNames
from formats.markdown import to_markdown
from llm.call_context import CallContext
from llm.client import Models
from llm.opening import open_models
from llm.roles import ChatModels, by_role
from models.errors import SettingsError, UnreadableError
from models.events import Emit, ignore_event
from models.evidence import Document
from models.report import Account, Report
from models.result import RunResult
from models.settings import Settings
from sources.web.client import Web
from store.journal import Journal
from text.language import guess_language

MOST_TEXT_BYTES = 1 * MB
MOST_SENTENCES = 5000
MOST_SOURCES = 500
_TOO_LARGE = (
    f"too large: over the limit of {MOST_SENTENCES:,} sentences or {MOST_SOURCES} sources; split it"
)


@dataclass
class Verification:
    context: CallContext
    models: Models | None
    options: ReadingOptions
    today: date = field(default_factory=date.today)
    documents: list[Document] = field(default_factory=list)

    async def statements(self, pieces: Sequence[Piece]) -> tuple[list[StatementBlock], list[str]]:
        """With the addresses that they cite. Refuses a report with none, or too many."""
        paragraphs = await asyncio.to_thread(self._statements, pieces, find_statements)
        cited = (source_address(entry.address) for entry in cited_entries(paragraphs))
        addresses = list(dict.fromkeys(filter(None, cited)))
        if len(addresses) > MOST_SOURCES:
            raise UnreadableError(_TOO_LARGE)
        return paragraphs, addresses

    async def pair(self, pieces: Sequence[Piece], title: str, folder: Path) -> PairedReport:
        """With the sources that it cites. Its relative links start from `folder`."""
        paragraphs, addresses = await self.statements(pieces)
        web = Web(self.context)
        try:
            reader = SourceReader(web, self.context.settings, self.options, folder)
            read = await reader.read_all(addresses, self.context.emit)
        finally:
            await web.aclose()
        self.documents = [each for each in read.values() if isinstance(each, Document)]
        return await asyncio.to_thread(
            pair_with_sources, paragraphs, read, title, is_brief=is_our_brief(pieces)
        )

    async def pair_with_given(
        self, pieces: Sequence[Piece], title: str, given: GivenSources
    ) -> PairedReport:
        find = partial(statements_citing, given=given)
        paragraphs = await asyncio.to_thread(self._statements, pieces, find)
        attribution = Attribution(given, has_judge=self._has_judge)
        await attribution.attribute(paragraphs)
        paired = await asyncio.to_thread(
            pair_with_sources, paragraphs, attribution.read, title, is_brief=is_our_brief(pieces)
        )
        paired.is_matched = True
        paired.skipped = by_reason(given.problems, FileNames([]).of)
        return paired

    async def conclude(self, paired: PairedReport) -> RunResult:
        judge = ClaimJudge(self.models, paired.sources, self.today) if self.models else None
        await give_verdicts(
            paired.claims,
            paired.sources,
            judge,
            question=paired.title,
            only=[claim for claim in paired.claims if claim not in paired.no_fact],
            maybe_no_fact=paired.maybe_no_fact,
        )
        if not self._has_judge:
            for claim in paired.claims:  # with no judge at all, only claims are marked as unjudged
                claim.unjudged = False
        account = Account(
            question=paired.title,
            written_on=self.today,
            model=self.models.name if self.models else "none",
            usage=self.context.budget.usage,
            sources_found=len(paired.sources),
            sources_read=len(paired.sources) - len(paired.problems),
            problems=[*paired.problems, *paired.skipped],
            errors=paired.errors + (sorted(set(judge.failures)) if judge else []),
        )
        return await asyncio.to_thread(_result, paired, account)

    @property
    def _has_judge(self) -> bool:
        return bool(self.models and self.models.has("judge"))

    def _statements(
        self, pieces: Sequence[Piece], find: Callable[[Sequence[Piece]], list[StatementBlock]]
    ) -> list[StatementBlock]:
        check_size(sum(len(piece.text) for piece in pieces), MOST_TEXT_BYTES, "its text")
        secrets = secrets_in(self.context.variables)
        for piece in pieces:
            parts = re.split("([\ue000-\ue002])", piece.text)
            piece.text = "".join(redact(part, secrets) for part in parts)
        paragraphs = find(pieces)
        sentences = sum(len(paragraph.statements) for paragraph in paragraphs)
        if not sentences:
            raise UnreadableError("it has no sentence to check")
        if sentences > MOST_SENTENCES:
            raise UnreadableError(_TOO_LARGE)
        return paragraphs


@asynccontextmanager
async def open_verification(
    name: str,
    chosen: Settings | None,
    chat_models: ChatModels | None = None,
    *,
    journal: Journal | None = None,
    emit: Emit = ignore_event,
) -> AsyncIterator[Verification]:
    variables = read_variables()
    settings = resolve_settings(chosen or Settings(), variables)
    context = await CallContext.open(settings, variables, journal, emit)
    try:
        async with open_models(context, by_role(chat_models)) as models:
            yield Verification(context, models, ReadingOptions.of(settings, variables))
    except UnreadableError as error:
        raise SettingsError(f"Cannot verify {name}: {error}.") from error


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
