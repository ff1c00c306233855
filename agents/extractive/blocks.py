"""Quotations as the blocks of a report, under the names of their places."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from agents.extractive.lines import QuotableLine
from documents.table_parts import cells_of
from evidence.references import cite
from models.evidence import HEADING_SEPARATOR, PASSAGE_SEPARATOR, Passage, Source
from models.report import Block, Sentence
from text.sentences import ends_sentence


class QuotedLines(NamedTuple):
    passage: Passage
    source: Source
    lines: list[QuotableLine]


def section_blocks(title: str, quotes: list[QuotedLines]) -> Iterator[Block]:
    yield Block.heading(title)
    titles = {quote.source.id: quote.source.title for quote in quotes}
    by_place: dict[tuple[str, str], list[QuotedLines]] = {}
    for quote in quotes:
        is_ambiguous = [*titles.values()].count(quote.source.title) > 1
        by_place.setdefault((quote.source.id, _place(quote, is_ambiguous)), []).append(quote)
    for (_, place), group in by_place.items():
        yield Block.heading(place, level=3)
        group.sort(key=lambda quote: quote.passage.position)
        for head, run in groupby(group, _table_head):
            if head is None:
                yield from (block for quote in run for block in _text(quote))
            else:  # a long table comes in several passages
                yield from _table(*head, [*run])


def _place(quote: QuotedLines, is_ambiguous: bool) -> str:
    """With the lead-in of a list that began in an earlier passage."""
    passage, source = quote.passage, quote.source
    name = source.name if is_ambiguous or not source.title else source.title
    goes_on = 0 in passage.set_off and passage.lead_in.endswith((":", "："))
    lead_in = passage.lead_in if goes_on else ""
    parts = [name, passage.heading.rpartition(HEADING_SEPARATOR)[2], lead_in]
    return " › ".join(dict.fromkeys(filter(None, parts)))


def _table_head(quote: QuotedLines) -> tuple[str, list[str]] | None:
    if quote.passage.kind != "table":
        return None
    table = cells_of(quote.passage)
    return table.caption, table.columns


def _table(caption: str, columns: list[str], quotes: list[QuotedLines]) -> Iterator[Block]:
    for line in caption.splitlines():
        yield Block(kind="quote", sentences=[_claim(QuotableLine(line), quotes[0].passage)])
    rows = [_claim(line, quote.passage) for quote in quotes for line in quote.lines]
    yield Block(kind="table", columns=columns, sentences=rows)


def _text(quote: QuotedLines) -> Iterator[Block]:
    """Code is quoted whole, since a part of it would not run."""
    passage = quote.passage
    lengths = (len(each + PASSAGE_SEPARATOR) for each in passage.text.split(PASSAGE_SEPARATOR))
    starts = [0, *accumulate(lengths)]

    def listing(line: QuotableLine) -> slice | None:
        places = (slice(*each) for each in passage.listings)
        return next((at for at in places if at.start <= starts[line.paragraph] < at.stop), None)

    for place, lines in groupby(quote.lines, listing):
        if place:
            yield Block(kind="code", sentences=[_claim(QuotableLine(passage.text[place]), passage)])
        else:
            yield from _prose(lines, passage)


def _prose(lines: Iterable[QuotableLine], passage: Passage) -> Iterator[Block]:
    """A block for each unbroken stretch of a paragraph, and for each line that is no sentence."""
    stretch: list[QuotableLine] = []
    for line in lines:
        if stretch and not _runs_on(stretch[-1], line):
            yield Block(kind="quote", sentences=[_claim(each, passage) for each in stretch])
            stretch = []
        stretch.append(line)
    yield Block(kind="quote", sentences=[_claim(each, passage) for each in stretch])


def _runs_on(line: QuotableLine, following: QuotableLine) -> bool:
    is_next = (following.paragraph, following.place) == (line.paragraph, line.place + 1)
    return is_next and ends_sentence(line.text)


def _claim(line: QuotableLine, passage: Passage) -> Sentence:
    return Sentence(
        text=line.text, verdict="quoted", citations=[cite(passage)], cells=[*line.cells]
    )
