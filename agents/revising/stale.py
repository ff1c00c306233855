"""Settles the claims whose passages have changed."""

from collections.abc import Sequence

from evidence.carrying import CarriedReport
from evidence.rechecking import Rechecker
from evidence.references import cite
from evidence.verbatim import stands_whole
from models.evidence import CELL_SEPARATOR, PASSAGE_SEPARATOR, Evidence, Passage
from models.report import Block, Sentence
from text.sentences import split_sentences
from text.terms import terms

NO_PASSAGE = "the passage that it rested on is no longer in the source"
_LEAST_ALIKE = 0.4  # of a quotation's terms, for a sentence to be its new wording


async def settle_stale(
    blocks: Sequence[Block],
    carried: CarriedReport,
    checker: Rechecker,
    evidence: Evidence,
    *,
    may_reword: bool,
) -> dict[str, Sentence]:
    """Checks each against its new passages. Returns what each has become, by its earlier id."""
    became, pending = {}, []
    for block in blocks:
        is_verbatim = block.kind in ("quote", "code") or carried.report.kind == "brief"
        for at, old in enumerate(block.sentences):
            if old.id not in carried.stale:
                continue
            if old.citations and not is_verbatim:
                pending.append(old)
                continue
            passages = [evidence.passages[each.passage_id] for each in old.citations]
            new = _still_quoted(block, old, passages)
            new = new or (_quoted_anew(block, old, passages) if may_reword else None)
            failed = old.model_copy(update={"verdict": "unsupported", "reason": NO_PASSAGE})
            block.sentences[at] = became[old.id] = new or failed
    pool = [*carried.passages.values()] if may_reword else None
    return became | {old.id: new for old, new in await checker.recheck(blocks, pending, pool)}


def _still_quoted(block: Block, old: Sentence, passages: Sequence[Passage]) -> Sentence | None:
    for passage in passages:
        if old.text in passage.text if block.kind == "code" else stands_whole(old.text, passage):
            return old.model_copy(update={"citations": [cite(passage)]})
    return None


def _quoted_anew(block: Block, old: Sentence, passages: Sequence[Passage]) -> Sentence | None:
    """The sentence or row that is now in a quotation's place."""
    own, taken = set(terms(old.text)), {each.text for each in block.sentences}
    offers = [
        (len(own.intersection(terms(line))), line, passage)
        for passage in passages
        for line in _lines(block, passage)
        if line not in taken
    ]
    if not offers:
        return None
    shared, line, passage = max(offers, key=lambda offer: offer[0])
    cells = [cell.strip() for cell in line.split(CELL_SEPARATOR)] if old.cells else []
    if shared < _LEAST_ALIKE * len(own) or len(cells) != len(old.cells):
        return None
    return Sentence(text=line, verdict="quoted", citations=[cite(passage)], cells=cells)


def _lines(block: Block, passage: Passage) -> list[str]:
    if block.kind == "code":
        return [passage.text] if passage.kind == "code" else []
    if block.kind == "table":
        return passage.text.splitlines()
    paragraphs = passage.text.split(PASSAGE_SEPARATOR)
    return [each.strip() for paragraph in paragraphs for each in split_sentences(paragraph)]
