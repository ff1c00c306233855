"""Carries a report's citations over to the texts that its sources have now."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from evidence.comparison import TextComparison
from evidence.references import cite
from models.errors import UnreadableError
from models.evidence import PASSAGE_SEPARATOR, Document, Passage, Source
from models.report import Citation, FieldValue, Report, Sentence
from models.versions import ChangedPassage
from sources.rereading import reread_page
from sources.web.client import Web


@dataclass
class CarriedReport:
    """A stale claim cites the passages that are in the place of its own, and is not checked yet."""

    report: Report
    source_ids: dict[str, str]  # of the new texts, by those of the old
    passages: dict[str, Passage] = field(default_factory=dict)  # those newly cited
    stale: dict[str, list[ChangedPassage]] = field(default_factory=dict)  # by claim id
    stale_fields: dict[str, list[ChangedPassage]] = field(default_factory=dict)


def carry_over(report: Report, texts: Mapping[str, TextComparison]) -> CarriedReport:
    """`texts` are by the id of the source that the report cites. It blocks."""
    source_ids = {old: text.source.id for old, text in texts.items()}
    carried = CarriedReport(report.model_copy(deep=True), source_ids)
    urls = {source.id: source.url for source in report.sources}

    def move(claim: Sentence | FieldValue) -> list[ChangedPassage]:
        citations, changed = [], []
        for citation in claim.citations:
            if citation.source_id not in texts or citation.unread:
                citations.append(citation)
                continue
            stands, passages = texts[citation.source_id].now(citation)
            citations += (_in_place_of(citation, each) for each in passages)
            carried.passages |= {each.id: each for each in passages}
            if not stands:
                new = PASSAGE_SEPARATOR.join(each.text for each in passages)
                url = urls[citation.source_id]
                changed.append(ChangedPassage(url=url, old=citation.quote, new=new))
                claim.acceptance = None
        claim.citations = citations
        return changed

    report = carried.report
    carried.stale = {each.id: found for each in report.sentences if (found := move(each))}
    carried.stale_fields = {name: found for name, f in report.fields.items() if (found := move(f))}
    return carried


async def compared_page(
    web: Web | None, source: Source, old: Document | None, report: Report
) -> TextComparison:
    """Raises UnreadableError. An engine's excerpt may never have stood in the page."""
    new = await reread_page(web, source, old)
    text = TextComparison(None if source.teaser else old, new)
    claims: list[Sentence | FieldValue] = [*report.sentences, *report.fields.values()]
    cited = [each for claim in claims for each in claim.citations if each.source_id == source.id]
    stand = (text.now(citation).stands for citation in cited)
    if source.teaser and not await asyncio.to_thread(all, stand):
        raise UnreadableError("it was cited by a search excerpt, which the page does not hold")
    return text


def _in_place_of(citation: Citation, passage: Passage) -> Citation:
    """Cells are known by their places in the quotation, so they need the very same one."""
    cells = citation.cells if passage.text == citation.quote else []
    return cite(passage).model_copy(update={"cells": cells, "columns": citation.columns})
