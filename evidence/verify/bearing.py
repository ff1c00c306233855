"""The passages of a source that bear on a claim."""

from collections.abc import Sequence
from functools import cached_property

from evidence.checks import Grounds, Particulars
from evidence.quotations import is_verbatim
from models.evidence import Document, Passage
from sources.ranking import rank
from sources.text import terms

_BEST = 3
_SEARCHED = 60  # passages of each source in which a missing figure or quotation is looked for
_MOST_ADDED = 4


class Shelf:
    """One source, with what has been worked out about it for earlier claims."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._grounds: dict[str, Grounds] = {}

    def ranked(self, claim: str) -> list[Passage]:
        """A claim in another language may match nothing, and then the opening has to do."""
        wanted, passages = set(terms(claim)), self.document.passages
        if len(passages) > _SEARCHED * 4:
            order = sorted(range(len(passages)), key=lambda at: -len(wanted & self._terms[at]))
            passages = [passages[at] for at in order[: _SEARCHED * 4]]
        return rank(claim, passages, limit=_SEARCHED) or self.document.passages[:_SEARCHED]

    def grounds(self, passage: Passage) -> Grounds:
        if passage.id not in self._grounds:
            source = self.document.source
            self._grounds[passage.id] = Grounds.cited([passage], {source.id: source})
        return self._grounds[passage.id]

    @cached_property
    def _terms(self) -> list[set[str]]:
        return [set(terms(passage.text)) for passage in self.document.passages]


def bearing_passages(claim: str, shelves: Sequence[Shelf]) -> list[Passage]:
    """Each source's best matches, and then those that hold a figure or quotation still missing."""
    rankings = [(shelf, shelf.ranked(claim)) for shelf in shelves]
    verbatim = [
        found
        for _, ranking in rankings
        if (found := next((each for each in ranking[:10] if is_verbatim(claim, each.text)), None))
    ]
    if verbatim:
        return verbatim
    each_gives = max(1, _BEST + 1 - len(shelves))
    chosen = [passage for _, ranking in rankings for passage in ranking[:each_gives]]
    held = Grounds.joined(
        s.grounds(each) for s, ranking in rankings for each in ranking[:each_gives]
    )
    missing, most = held.lacks(Particulars.of(claim)), len(chosen) + _MOST_ADDED
    for shelf, ranking in rankings:
        for passage in ranking[each_gives:]:
            if not missing or len(chosen) == most:
                return chosen
            with_it = Grounds.joined([held, shelf.grounds(passage)])
            if (left := with_it.lacks(missing)) != missing:
                chosen, held, missing = [*chosen, passage], with_it, left
    return chosen
