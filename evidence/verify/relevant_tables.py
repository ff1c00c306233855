"""The tables of a source that a claim's figures stand in, or may be computed from."""

from collections.abc import Iterable, Iterator, Sequence

from evidence.facts import ClaimFacts, SourceFacts
from evidence.figures.amounts import significant_digits
from evidence.figures.derivation import derive
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure
from evidence.figures.labels import filler_stems, initials_of, label_stems, stems_in_claim, stems_of
from evidence.figures.placement import Placement
from evidence.figures.scales import NEARBY_PASSAGES, borrowed_scales, own_scales
from evidence.figures.sentences import direction_of
from evidence.figures.series import named_series
from evidence.figures.signs import sign_fault
from models.evidence import CELL_SEPARATOR, Document, Passage

_MOST_TABLES = 12
_MOST_FOR_A_LABEL = 4
_MOST_COMPARED = 20
_SHOWN_FOR_ARITHMETIC = 5  # rows or sentences, when code finds none and a judge may
_MOST_FIGURES = 12


def neighbours(table: Passage, document: Document) -> list[Passage]:
    """The passages around a table, up to the next table with a caption of its own on each side."""
    found: list[Passage] = []
    at = table.position
    for side in (
        document.passages[max(at - NEARBY_PASSAGES, 0) : at][::-1],
        document.passages[at + 1 : at + NEARBY_PASSAGES + 1],
    ):
        for each in side:
            if each.table and table.table and each.table.columns != table.table.columns:
                break
            found.append(each)
    return found


def scale_passage(table: Passage, document: Document) -> Passage | None:
    """The passage that says what a table counts in, if the table does not."""
    if not table.table or own_scales(table):
        return None
    return borrowed_scales(table, neighbours(table, document))[1]


class RowIndex:
    """Finds tables by their rows' labels, which a ranking of whole passages gives little weight."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._by_word: dict[str, dict[str, list[Passage]]] = {}
        for passage in passages:
            for label in (row[0] for row in passage.table.rows) if passage.table else ():
                label = label.partition(CELL_SEPARATOR)[0]
                for word in [*label_stems(label), *initials_of(label)]:
                    self._by_word.setdefault(word, {}).setdefault(label, []).append(passage)

    def named_by(self, claim: str) -> list[Passage]:
        labels = {k: v for word in stems_of(claim) for k, v in self._by_word.get(word, {}).items()}
        optional = set(stems_of("total net"))
        said = {label: stems_in_claim(label, claim) for label in labels}
        named = [
            e
            for e in labels
            if said[e] - filler_stems() - optional and label_stems(e) - optional <= said[e]
        ]
        named.sort(key=lambda label: -len(said[label]))
        tables = {each.id: each for label in named for each in labels[label][:_MOST_FOR_A_LABEL]}
        return list(tables.values())[:_MOST_TABLES]


def for_figures(claim: str, offers: Sequence[tuple[Passage, SourceFacts]]) -> Iterator[Passage]:
    """For each amount, the passages among `offers` that prove it right or wrong."""
    claimed = ClaimFacts.of(claim)
    offered = SourceFacts.joined(facts for _, facts in offers)
    placement = Placement(claim, claimed.figures, offered.cells)
    by_text = {facts.prose[0].context: passage for passage, facts in offers[::-1] if facts.prose}
    for figure in claimed.amounts[:_MOST_FIGURES]:
        shown = [e for e in claimed.amounts if e is not figure and not offered.figures.lacks(e)]
        for given in _deciding(figure, shown, offered, placement):
            if passage := given.cell.passage if given.cell else by_text.get(given.figure.context):
                yield passage


def _deciding(
    figure: Figure, shown: Sequence[Figure], offered: SourceFacts, placement: Placement
) -> list[GivenFigure]:
    found = placement.best_first(figure, offered.figures)[:_MOST_COMPARED]
    found = [e for e in found if _is_distinctive(figure) or placement.is_about(figure, e)]
    faultless = (
        e for e in found if not placement.fault(figure, e, found) and not sign_fault(figure, e)
    )
    best = next(faultless, None)
    if best and placement.is_about(figure, best) and not direction_of(figure):
        return [best]
    is_given = best is not None and placement.is_about(figure, best)
    if derivation := derive(figure, shown, offered.cells, offered.prose, is_given=is_given):
        return [each.given for each in derivation.operands]
    if best:
        return [best]
    named = placement.named_cell(figure)
    series = named_series(figure.context, offered.cells, offered.prose)[:_SHOWN_FOR_ARITHMETIC]
    inputs = [each.operands[0].given for each in series]
    return [*found[:1], *([GivenFigure(named.figure, named)] if named else []), *inputs]


def _is_distinctive(figure: Figure) -> bool:
    """A long document has most small numbers and percentages somewhere."""
    return significant_digits(figure) + bool(figure.scale) - figure.is_percentage > 2
