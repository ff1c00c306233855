"""Whether a cited passage still stands in its source, however that is wrapped and cut today."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from evidence.markup import without_markers
from evidence.references import as_passage
from models.evidence import CELL_SEPARATOR, HEADING_SEPARATOR, PASSAGE_SEPARATOR, Document, Passage
from models.report import Citation
from sources.successors import NewText
from text.normalising import normalise

_LAYOUT = re.compile(
    r"^ *(?:[>+*-] |\d{1,2}[.)] )+"  # what opens a list item or a block quotation
    r"|\]\([^()\s]*\)"  # a link's address, which an engine's text of a page has
    r"|[.,-](?!\d)|[\s*_`#|\\\"'“”„«»;:!\[\]•·。、§¶]"
)
_NEIGHBOURING = 30  # characters on either side, in the same paragraph
_MOST_OCCURRENCES = 50
_MOST_SUCCESSORS = 3


class PassageNow(NamedTuple):
    """The passages that hold a citation's words, or else those that are in their place."""

    stands: bool
    passages: list[Passage]


class TextComparison:
    """Two texts of one source. Its methods block.

    A passage stands if each of its paragraphs and rows does, with no word put in or next to it.
    A source that `is_untouched` differs only in how it was read, so all of it stands.
    """

    def __init__(self, old: Document | None, new: Document, *, is_untouched: bool = False) -> None:
        self.source = new.source
        self._old, self._new, self._is_untouched = old, new, is_untouched
        self._found: dict[str, PassageNow] = {}

    def now(self, citation: Citation) -> PassageNow:
        if citation.passage_id not in self._found:
            self._found[citation.passage_id] = self._look_for(citation)
        return self._found[citation.passage_id]

    def is_new(self, passage: Passage) -> bool:
        """Whether a passage of the new text says anything that the old one did not."""
        return not (
            self._is_untouched or all(each in self._old_words for each in _units(passage.text))
        )

    def _look_for(self, citation: Citation) -> PassageNow:
        if self.source.is_retracted and self._old and not self._old.source.is_retracted:
            return PassageNow(False, [])
        units = [*_units(citation.quote)]
        places = [self._places(unit, citation) for unit in units]
        has_lead_in = all(
            each in self._words for each in _units(citation.lead_in) if each in self._old_words
        )
        if all(places) and has_lead_in and (holders := self._holders(places, citation)):
            return PassageNow(True, holders)
        old = self._old.passages if self._old else []
        earlier = next((each for each in old if each.id == citation.passage_id), None)
        successors = self._new_text.successors(earlier or as_passage(citation))
        found = [*islice(successors, _MOST_SUCCESSORS)]
        return PassageNow(self._is_untouched and bool(found), found)

    def _places(self, unit: str, citation: Citation) -> list[range]:
        """Each place where the words stand, as the indexes of the passages that it touches."""
        places = self._whole_units.get(unit) or [*self._within_units(unit)]
        if not places:
            return [range(0)] if unit in self._headings else []
        if self._old_words.count(unit) <= max(self._words.count(unit), 1):
            return places
        # It stood in several places, and the one that is gone may be the one that was cited.
        passages, old = self._new.passages, self._old.passages if self._old else []
        here = [at for at in places if passages[at[0]].heading == citation.heading]
        whole = "".join(_units(citation.quote))
        is_table = CELL_SEPARATOR in citation.quote  # whose header is repeated wherever it is cut
        if is_table or (whole != unit and whole in self._words):
            return here
        section = (each for each in old if each.heading == citation.heading)
        copies = sum(own == unit for each in section for own in _units(each.text))
        return here if unit in self._whole_units and len(here) >= copies else []

    def _within_units(self, unit: str) -> Iterator[range]:
        """For paragraphs that were joined or parted."""
        starts = self._starts
        for found in islice(re.finditer(re.escape(unit), self._words), _MOST_OCCURRENCES):
            first, last = (bisect_right(starts, at) - 1 for at in (found.start(), found.end() - 1))
            start = max(starts[first], found.start() - _NEIGHBOURING)
            end = min(starts[last + 1], found.end() + _NEIGHBOURING)
            if (
                not self._old
                or self._words[start:end] in self._old_words
                or found.span() == (start, end)
            ):
                yield range(self._units[first][1], self._units[last][1] + 1)

    def _holders(self, places: list[list[range]], citation: Citation) -> list[Passage]:
        """A table's header stands in many passages, so each unit goes with most of the others."""
        passages = self._new.passages
        held = Counter(at for options in places for at in {at for each in options for at in each})

        def merit(place: range) -> tuple[int, bool]:
            same_heading = any(passages[at].heading == citation.heading for at in place)
            return max((held[at] for at in place), default=0), same_heading

        chosen = {at for options in places for at in max(options, key=merit)}
        return [passages[at] for at in sorted(chosen)]

    @cached_property
    def _units(self) -> list[tuple[str, int]]:
        numbered = enumerate(self._new.passages)
        return [(unit, at) for at, passage in numbered for unit in _units(passage.text)]

    @cached_property
    def _whole_units(self) -> dict[str, list[range]]:
        places = defaultdict(list)
        for unit, at in self._units:
            places[unit].append(range(at, at + 1))
        return places

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(unit) for unit, _ in self._units)]

    @cached_property
    def _words(self) -> str:
        return "".join(unit for unit, _ in self._units)

    @cached_property
    def _old_words(self) -> str:
        return "".join(_units(self._old.text)) if self._old else ""

    @cached_property
    def _headings(self) -> set[str]:
        """What one reading takes for a line of text, another may take for a heading."""
        paths = {each.heading for each in self._new.passages} | {self.source.title}
        return {_bare(name) for path in paths for name in path.split(HEADING_SEPARATOR)}

    @cached_property
    def _new_text(self) -> NewText:
        return NewText(self.source, self._new.passages)


def _units(text: str) -> Iterator[str]:
    """Each paragraph and each row of a table, bare."""
    for paragraph in text.split(PASSAGE_SEPARATOR):
        lines = paragraph.splitlines() if CELL_SEPARATOR in paragraph else [paragraph]
        yield from filter(None, map(_bare, lines))


def _bare(text: str) -> str:
    """Without case, spacing, markup and note numbers. A number keeps its sign and its point."""
    return _LAYOUT.sub("", normalise(without_markers(text))).casefold()
