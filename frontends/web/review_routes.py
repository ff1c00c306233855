"""The page's routes for reviewing a report. They are no part of the API."""

import asyncio
from typing import Annotated

from fastapi import HTTPException, Path, Response
from pydantic import Field

from documents.pdf.picture import page_picture
from formats.layout import shown_blocks
from formats.markdown import to_markdown
from frontends.web import api
from frontends.web.claim_view import ClaimView, StoredPdf, claim_view
from frontends.web.routing import Service, Stored, page_router
from frontends.web.schemas import RequestBody, RevisionRequest, RunDetails
from frontends.web.wording import reword_unread
from models.errors import NoReportError
from models.report import Block, Report, Sentence
from models.run import RunRecord, RunSummary

_MOST_PAGES = 2**31

router = page_router()


class SentenceEdit(RequestBody):
    """One text for a sentence, or one for each cell of a row. Left blank, it is removed."""

    id: str
    texts: list[str] = Field(min_length=1)


@router.get("/runs/{run_id}/evidence")
async def evidence(sentence_id: str, run: Stored, service: Service) -> ClaimView:
    report, store = _report(run), service.runs.store
    block, sentence = _find(report, sentence_id)
    paged = {each.source_id for each in sentence.citations if each.page}
    originals = {
        source.id: data
        for source in report.sources
        if source.id in paged and (data := await store.original(run.run_id, source))
    }
    documents = await store.documents(run.run_id, list(originals))
    pdfs = {key: StoredPdf(originals[key], document) for key, document in documents.items()}
    reword_unread(shown := service.redactor.data(sentence))
    return await asyncio.to_thread(claim_view, report, block, shown, pdfs)


@router.get("/runs/{run_id}/sources/{source_id}/pages/{number}")
async def page(
    source_id: str,
    number: Annotated[int, Path(ge=1, lt=_MOST_PAGES)],
    run: Stored,
    service: Service,
) -> Response:
    source = next((each for each in _report(run).sources if each.id == source_id), None)
    data = await service.runs.store.original(run.run_id, source) if source else None
    if data is None:
        raise HTTPException(404, "The original of this source is not stored.")
    return Response(await asyncio.to_thread(page_picture, data, number), media_type="image/png")


@router.post("/runs/{run_id}/edits", status_code=201)
async def edit(asked: SentenceEdit, run: Stored, service: Service) -> RunDetails:
    """A version from the report's Markdown with this one change, which is checked like any."""
    report = _report(run)
    _change(*_find(report, asked.id), asked.texts)
    markdown = await asyncio.to_thread(to_markdown, report)
    return await api.revise(RevisionRequest.model_construct(markdown=markdown), run, service)


@router.get("/runs/{run_id}/versions")
async def versions(run: Stored, service: Service) -> list[RunSummary]:
    """Every version of the report, oldest first. One may have been revised more than once."""
    found: dict[str, RunSummary] = {}
    wanted = {run.run_id}
    while wanted:
        for each in await service.runs.store.summaries(run_id=wanted.pop()):
            found[each.run_id] = each
            wanted |= {*each.next_versions, each.previous_version or each.run_id} - found.keys()
    return sorted(found.values(), key=lambda each: (each.created_at, each.version))


def _report(run: RunRecord) -> Report:
    if run.result is None or run.result.document is None:
        raise NoReportError("This run has no report.")
    return run.result.document


def _find(report: Report, sentence_id: str) -> tuple[Block, Sentence]:
    for block in shown_blocks(report):
        for sentence in block.sentences:
            if sentence.id == sentence_id:
                return block, sentence
    raise HTTPException(404, "The report has no such sentence.")


def _change(block: Block, sentence: Sentence, texts: list[str]) -> None:
    old = sentence.cells or [sentence.text]
    if len(texts) != len(old):
        raise HTTPException(422, "Give one text for a sentence, or one for each cell of a row.")
    if [each.split() for each in texts] == [each.split() for each in old]:
        raise HTTPException(422, "Nothing was changed.")
    if not "".join(texts).strip():
        block.sentences.remove(sentence)
    elif sentence.cells:
        sentence.cells = texts
    else:
        sentence.text = texts[0]
    if sentence.citations:  # marked, it keeps its own numbers and shares none with the next
        sentence.verdict, sentence.acceptance = "unchecked", None
