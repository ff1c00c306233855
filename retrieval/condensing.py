"""Cuts what an action has read down to the passages and links that bear on its task."""

from models.evidence import Document, Passage, Problem, Reading
from retrieval.ranking import rank, rank_passages
from retrieval.word_lists import is_word_list

OPENING_PASSAGES = 2
LINKS_PER_PAGE = 5


def condense(reading: Reading, focus: str, limit: int, *, whole_up_to: int, links: bool) -> Reading:
    """The reading cut down to its best `limit` passages. A short source stays whole."""
    documents = reading.documents
    # Beside other sources, a word list gets one passage, if there is room left.
    lists = [each for each in documents if len(documents) > 1 and is_word_list(each)]
    listed = {each.source.id for each in lists}
    best = _best([each for each in documents if each.source.id not in listed], focus, limit)
    for word_list in lists[: limit - len(best)]:
        best += rank_passages(focus, word_list.passages, limit=1)
    matched = {passage.source_id for passage in best}
    kept, leads = [], list(reading.leads)
    for document in documents:
        passages = [passage for passage in best if passage.source_id == document.source.id]
        # A tool's answer, or a page in another language, may share no word with the task.
        is_text = document.source.id not in listed
        if is_text and len(best) < limit and document.source.id not in matched:
            passages = document.passages[:OPENING_PASSAGES]
        is_short = sum(len(each.text) for each in document.passages) <= whole_up_to
        if is_text and passages and is_short:
            passages = [*{each.id: each for each in passages + document.passages}.values()]
        kept.append(document.model_copy(update={"passages": passages, "links": []}))
        if links:
            leads += _best_links(document.links, focus)
    bad_pages = [
        Problem(kind="unread", subject=document.source.url, reason=reason)
        for document in documents
        for reason in document.unread
    ]
    problems = reading.problems + bad_pages
    return reading.model_copy(update={"documents": kept, "problems": problems, "leads": leads})


def _best(documents: list[Document], focus: str, limit: int) -> list[Passage]:
    passages = [passage for document in documents for passage in document.passages]
    if len(passages) <= limit:
        return passages
    titles = {document.source.id: document.source.names for document in documents}
    share = max(limit // 2, limit // len(documents))
    return rank_passages(focus, passages, titles=titles, limit=limit, per_source=share)


def _best_links(links: list[str], focus: str) -> list[str]:
    return [links[at] for at in rank(focus, links, limit=LINKS_PER_PAGE)]
