"""The brief: verbatim quotations, the best first."""

from collections.abc import Mapping
from itertools import zip_longest

from agents.extractive.blocks import QuotedLines, section_blocks
from agents.extractive.lines import QuotableLine, quotable_lines
from agents.extractive.quotations import opening_lines
from agents.extractive.selection import Selection
from documents.mirrors import are_mirrors
from formats.parts import Wording
from models.evidence import Passage, Source
from models.report import Block
from text.terms import terms

_MOST_SOURCES = 10
MOST_QUOTATIONS = 10  # for each question, beside its answer
WORDS_PER_QUOTATION = 110
MISSING_NAMED = 6


def compose_brief(selections: list[Selection], wording: Wording, words: int) -> list[Block]:
    """One section for each question, or for a single one the answer and the further findings."""
    brief = _Brief(words)
    answers = brief.fill([(each, each.answer) for each in selections])
    further = brief.fill([(each, each.others) for each in selections], MOST_QUOTATIONS)
    sections = []
    for selection, first, more in zip(selections, answers, further, strict=True):
        title = selection.matches.question if len(selections) > 1 else ""
        if not first:
            sections.append((_closest_heading(title, selection, wording), more))
        elif title:
            sections.append((title, first + more))
        else:
            sections += [(wording["answer"], first), (wording["main_findings"], more)]
    return [
        block for title, quotes in sections if quotes for block in section_blocks(title, quotes)
    ]


def compose_summary(
    passages: list[Passage], sources: Mapping[str, Source], wording: Wording, words: int
) -> list[Block]:
    """Each passage from its start. The short ones leave their room to the others."""
    lines = {passage.id: quotable_lines(passage) for passage in passages}
    shortest_first = sorted(lines, key=lambda id_: sum(line.words for line in lines[id_]))
    for done, id_ in enumerate(shortest_first):
        lines[id_] = opening_lines(lines[id_], words // (len(lines) - done))
        words -= sum(line.words for line in lines[id_])
    quotes = [QuotedLines(p, sources[p.source_id], lines[p.id]) for p in passages if lines[p.id]]
    return [*section_blocks(wording["main_findings"], quotes)] if quotes else []


def _closest_heading(title: str, selection: Selection, wording: Wording) -> str:
    """The heading over passages that may not answer, which names the words that none holds."""
    missing = [] if selection.chosen_by_model else selection.missing_words[:MISSING_NAMED]
    closest = wording["closest"]
    if missing:
        closest += f" ({wording['not_found']}{wording.colon}{wording.comma.join(missing)})"
    return f"{title} › {closest}" if title else closest


class _Brief:
    """What has been quoted so far, and the room that is left."""

    def __init__(self, words: int) -> None:
        self._words_left = words
        self._sources: dict[str, Source] = {}
        self._quoted_terms: list[set[str]] = []

    def fill(
        self, offers: list[tuple[Selection, list[int]]], most: int | None = None
    ) -> list[list[QuotedLines]]:
        """The questions take turns, so that the first cannot use up the room."""
        taken: list[list[QuotedLines]] = [[] for _ in offers]
        for turn in zip_longest(*(places for _, places in offers)):
            for quotes, (selection, _), at in zip(taken, offers, turn, strict=True):
                if at is not None and len(quotes) != most and (quote := self._take(selection, at)):
                    quotes.append(quote)
        return taken

    def _take(self, selection: Selection, at: int) -> QuotedLines | None:
        source = selection.matches.source(at)
        lines = selection.quote(at, min(WORDS_PER_QUOTATION, self._words_left))
        length = sum(line.words for line in lines)
        fits = not self._quoted_terms or length <= self._words_left
        if not (fits and self._has_room_for(source)) or self._repeats(lines):
            return None
        self._sources[source.id] = source
        self._words_left -= length
        return QuotedLines(selection.matches.passages[at], source, lines)

    def _has_room_for(self, source: Source) -> bool:
        return source.id in self._sources or (
            len(self._sources) < _MOST_SOURCES
            and not any(are_mirrors(source, each) for each in self._sources.values())
        )

    def _repeats(self, lines: list[QuotableLine]) -> bool:
        """Nearly the same words again. With another figure, they are a disagreement instead."""
        own = {term for line in lines for term in terms(line.text)}
        if any(
            len(own - said) <= len(own) // 6 and all(map(str.isalpha, own - said))
            for said in self._quoted_terms
        ):
            return True
        self._quoted_terms.append(own)
        return False
