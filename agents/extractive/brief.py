"""The brief: verbatim quotations under the names of their places, the best answer first."""

from collections.abc import Iterable
from itertools import groupby, zip_longest
from typing import NamedTuple

from agents.extractive.clues import Clue, Line
from agents.extractive.quotations import quotation
from agents.extractive.selection import Selection
from evidence.references import cite
from formats.labels import labels_for
from models.evidence import Source
from models.report import Block, Sentence
from sources.mirrors import are_mirrors

MOST_SOURCES = 10
ANSWER_WORDS = 90
FURTHER_WORDS = 60
WORDS_PER_QUOTATION = 100  # of the length asked for, so that a brief stays shorter than a report
FEWEST_QUOTATIONS = 3  # also all that a settled question gets


class Quote(NamedTuple):
    clue: Clue
    lines: list[Line]


def compose(selections: list[Selection], language: str, words: int) -> list[Block]:
    """One section for each question, or for a single one the answer and the further findings."""
    selections = [each for each in selections if each.answer]
    page = _Page(words)
    answers = page.fill([(each, each.answer) for each in selections], ANSWER_WORDS)
    rest = [(each, each.others) for each in selections]
    most = max(words // WORDS_PER_QUOTATION, FEWEST_QUOTATIONS)
    if all(each.is_settled for each in selections):
        most = FEWEST_QUOTATIONS * len(selections)
    further = page.fill(rest, FURTHER_WORDS, most)
    if len(selections) == 1:
        labels = labels_for(language)
        sections = [(labels["answer"], answers[0]), (labels["main_findings"], further[0])]
    else:
        rows = zip(selections, answers, further, strict=True)
        sections = [(each.pool.question, first + more) for each, first, more in rows]
    return [block for title, quotes in sections if quotes for block in _section(title, quotes)]


class _Page:
    """What has been quoted so far, and the room that is left."""

    def __init__(self, words: int) -> None:
        self._words_left = words
        self._sources: list[Source] = []
        self._said: list[set[str]] = []
        self._quotes = 0

    def fill(
        self, offers: list[tuple[Selection, list[Clue]]], words: int, most: int | None = None
    ) -> list[list[Quote]]:
        """The questions take turns, so that the first cannot use up the room."""
        taken: list[list[Quote]] = [[] for _ in offers]
        for turn in zip_longest(*(clues for _, clues in offers)):
            for quotes, (selection, _), clue in zip(taken, offers, turn, strict=True):
                if most and self._quotes >= most:
                    return taken
                if clue and (lines := self._take(clue, selection, words)):
                    quotes.append(Quote(clue, lines))
        return taken

    def _take(self, clue: Clue, selection: Selection, words: int) -> list[Line]:
        lines = quotation(clue, selection.worth, min(words, self._words_left))
        length = sum(line.words for line in lines)
        is_needed = (
            clue.is_readable or clue in selection.answer or not selection.answer[0].is_readable
        )
        fits = not self._quotes or length <= self._words_left
        best = max(lines, key=selection.worth)
        if not (is_needed and fits and self._admits(clue.source)) or self._repeats(best):
            return []
        if clue.source not in self._sources:
            self._sources.append(clue.source)
        self._said += (set(line.terms) for line in lines)
        self._words_left -= length
        self._quotes += 1
        return lines

    def _admits(self, source: Source) -> bool:
        return source in self._sources or (
            len(self._sources) < MOST_SOURCES
            and not any(are_mirrors(source, each) for each in self._sources)
        )

    def _repeats(self, line: Line) -> bool:
        """Nearly the same words again. With another figure, they are a disagreement instead."""
        own = set(line.terms)
        return any(
            len(new := own - said) <= len(own) // 8 and all(map(str.isalpha, new))
            for said in self._said
        )


def _section(title: str, quotes: list[Quote]) -> Iterable[Block]:
    yield Block.heading(title)
    by_place: dict[str, list[Quote]] = {}
    for quote in quotes:
        by_place.setdefault(_place(quote.clue), []).append(quote)
    for place, group in by_place.items():
        yield Block.heading(place, level=3)
        for quote in sorted(group, key=lambda quote: quote.clue.passage.position):
            yield from _blocks(quote)


def _place(clue: Clue) -> str:
    innermost = clue.passage.heading.rpartition(" > ")[2]
    return " › ".join(filter(None, [clue.source.title or clue.source.url, innermost]))


def _blocks(quote: Quote) -> Iterable[Block]:
    """A block for each paragraph, and for each line that is no sentence."""
    citations = [cite(quote.clue.passage)]
    flows = quote.clue.passage.kind == "prose"
    for _, lines in groupby(
        quote.lines, lambda line: (line.paragraph, (flows and line.is_prose) or line.text)
    ):
        quoted = [Sentence(text=line.text, verdict="quoted", citations=citations) for line in lines]
        yield Block(kind="quote", sentences=quoted)
