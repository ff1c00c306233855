"""A passage in the pieces that can be quoted: sentences, lines of code and rows."""

from collections.abc import Iterable
from typing import NamedTuple

from documents.table_parts import cells_of, row_text
from models.evidence import PASSAGE_SEPARATOR, Passage
from retrieval.query import Term
from retrieval.ranking import Ranker, TextTerms
from text.sentences import split_sentences
from text.terms import terms
from text.words import count_words


class QuotableLine(NamedTuple):
    text: str
    paragraph: int = 0
    place: int = 0  # in its paragraph
    held: frozenset[Term] = frozenset()  # of the question
    cells: tuple[str, ...] = ()  # of a row

    @property
    def words(self) -> int:
        return count_words(self.text)


def quotable_lines(
    passage: Passage, wanted: Iterable[Term] = (), language: str = "en"
) -> list[QuotableLine]:
    """Of a table only the rows, without its caption and its columns."""
    if passage.kind == "table":
        rows = [row for row in cells_of(passage).rows if any(row)] or [[passage.text]]
        lines = [QuotableLine(row_text(row), n, cells=tuple(row)) for n, row in enumerate(rows)]
        return _with_terms(lines, wanted, language)
    split = split_sentences if passage.kind == "prose" else str.splitlines
    lines = [
        QuotableLine(text.strip(), number, place)
        for number, paragraph in enumerate(passage.text.split(PASSAGE_SEPARATOR))
        for place, text in enumerate(split(paragraph))
        if text.strip()
    ]
    return _with_terms(lines, wanted, language)


def _with_terms(
    lines: list[QuotableLine], wanted: Iterable[Term], language: str
) -> list[QuotableLine]:
    held = Ranker(TextTerms(terms(line.text, language)) for line in lines).held(wanted)
    return [line._replace(held=own) for line, own in zip(lines, held, strict=True)]
