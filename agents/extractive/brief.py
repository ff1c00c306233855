"""The brief: verbatim quotations under the names of their places, the best answer first."""

import re
from collections.abc import Iterable
from itertools import groupby, zip_longest
from typing import NamedTuple

from agents.extractive.analysis import AnalysedPassage, Line
from agents.extractive.question import asks_for_a_fact, asks_for_a_survey
from agents.extractive.quotations import quotation, with_lead_ins
from agents.extractive.selection import Selection
from documents.mirrors import are_mirrors
from evidence.references import cite
from formats.parts import Wording
from models.evidence import Source
from models.report import Block, Sentence
from models.settings import Settings

MOST_SOURCES = 10
ANSWER_WORDS = 90
FURTHER_WORDS = 60
WORDS_PER_QUOTATION = 100  # of the length asked for, so that a brief stays shorter than a report
FEWEST_QUOTATIONS = 3
MISSING_NAMED = 6


class Quote(NamedTuple):
    candidate: AnalysedPassage
    lines: list[Line]


def compose(selections: list[Selection], language: str, settings: Settings) -> list[Block]:
    """One section for each question, or for a single one the answer and the further findings."""
    selections = [each for each in selections if each.answer]
    words = settings.effort.words
    page = _Page(words)
    answers = page.fill([(each, each.answer) for each in selections], ANSWER_WORDS)
    most = sum(_room_for(each, words) for each in selections)
    further = page.fill([(each, each.others) for each in selections], FURTHER_WORDS, most)
    wording = Wording(language)
    sections = []
    for selection, first, more in zip(selections, answers, further, strict=True):
        title = selection.scorer.question if len(selections) > 1 else ""
        if selection.coverage < settings.completeness_threshold:
            sections.append((_doubtful(title, selection, wording), first + more))
        elif title:
            sections.append((title, first + more))
        else:
            sections += [(wording["answer"], first), (wording["main_findings"], more)]
    return [block for title, quotes in sections if quotes for block in _section(title, quotes)]


def _room_for(selection: Selection, words: int) -> int:
    """How many quotations a question gets in all."""
    question = selection.scorer.question
    is_vouched = any(candidate.is_vouched for candidate in selection.others)
    if selection.chain_search or is_vouched or asks_for_a_survey(question):
        return max(words // WORDS_PER_QUOTATION, FEWEST_QUOTATIONS)
    return FEWEST_QUOTATIONS if asks_for_a_fact(question) else FEWEST_QUOTATIONS + 1


def _doubtful(title: str, selection: Selection, wording: Wording) -> str:
    """The heading of a poor match, which names what is missing."""
    title = title or wording["closest"]
    missing = selection.missing_words[:MISSING_NAMED]
    if not missing or selection.answer[0].is_vouched:
        return title
    return f"{title} ({wording['not_found']}{wording.colon}{wording.comma.join(missing)})"


class _Page:
    """What has been quoted so far, and the room that is left."""

    def __init__(self, words: int) -> None:
        self._words_left = words
        self._sources: list[Source] = []
        self._said: list[set[str]] = []
        self._quotes = 0

    def fill(
        self,
        offers: list[tuple[Selection, list[AnalysedPassage]]],
        words: int,
        most: int | None = None,
    ) -> list[list[Quote]]:
        """The questions take turns, so that the first cannot use up the room."""
        taken: list[list[Quote]] = [[] for _ in offers]
        for turn in zip_longest(*(candidates for _, candidates in offers)):
            for quotes, (selection, _), candidate in zip(taken, offers, turn, strict=True):
                if most and self._quotes >= most:
                    return taken
                if candidate and (lines := self._take(candidate, selection, words)):
                    quotes.append(Quote(candidate, lines))
        return taken

    def _take(self, candidate: AnalysedPassage, selection: Selection, words: int) -> list[Line]:
        lines = quotation(candidate, selection.worth, min(words, self._words_left))
        length = sum(line.words for line in lines)
        is_needed = (
            candidate.is_readable
            or candidate in selection.answer
            or not selection.answer[0].is_readable
            or (
                selection.chain_search
                and any(name in candidate.subject for name in selection.scorer.names)
            )
        )
        fits = not self._quotes or length <= self._words_left
        best = max(lines, key=lambda line: selection.worth(line, candidate))
        if not (is_needed and fits and self._admits(candidate.source)) or self._repeats(best):
            return []
        if candidate.source not in self._sources:
            self._sources.append(candidate.source)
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
            len(own ^ said) <= len(own) // 3 and all(map(str.isalpha, own - said))
            for said in self._said
        )


def _section(title: str, quotes: list[Quote]) -> Iterable[Block]:
    yield Block.heading(title)
    by_place: dict[str, list[Quote]] = {}
    for quote in quotes:
        by_place.setdefault(_place(quote.candidate), []).append(quote)
    for place, group in by_place.items():
        yield Block.heading(place, level=3)
        group.sort(key=lambda quote: quote.candidate.passage.position)
        blocks = (block for quote in group for block in _blocks(quote))
        for columns, run in groupby(blocks, lambda block: block.columns):
            if columns:  # a long table comes in several passages
                rows = [row for block in run for row in block.sentences]
                yield Block(kind="table", columns=columns, sentences=rows)
            else:
                yield from run


def _place(candidate: AnalysedPassage) -> str:
    innermost = candidate.passage.heading.rpartition(" > ")[2]
    names = [candidate.source.title or candidate.source.url, innermost]
    passage = candidate.passage
    if 0 in passage.set_off and passage.lead_in.endswith((":", "：")):  # a list that began earlier
        names.append(passage.lead_in)
    return " › ".join(dict.fromkeys(filter(None, names)))


def _blocks(quote: Quote) -> Iterable[Block]:
    """A table, or a block for each paragraph and for each line that is no sentence."""
    candidate = quote.candidate

    def claim(line: Line) -> Sentence:
        cells = _cells(line) if candidate.header else []
        return Sentence(
            text=line.text, verdict="quoted", citations=[cite(candidate.passage)], cells=cells
        )

    if candidate.header:
        yield Block(
            kind="table", columns=_cells(candidate.header), sentences=[*map(claim, quote.lines)]
        )
        return
    flows = candidate.passage.kind == "prose"
    for _, lines in groupby(
        with_lead_ins(candidate, quote.lines),
        lambda line: (line.paragraph, (flows and line.is_prose) or line.text),
    ):
        yield Block(kind="quote", sentences=[*map(claim, lines)])


def _cells(row: Line) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\S)\|(?!\S)", row.text)]
