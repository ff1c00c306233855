"""The tables of a source that a claim's figures stand in, or may be computed from."""

from collections.abc import Iterator, Sequence

from evidence.checks import ClaimFacts, SourceFacts
from evidence.figures.derivation import derive
from evidence.figures.parsing import Figure
from evidence.figures.placement import Placement
from evidence.figures.scales import NEAR, borrowed_scales, own_scales
from evidence.figures.sentences import direction_of
from evidence.figures.series import named_series
from evidence.figures.signs import sign_fault
from models.evidence import Document, Passage

_SHOWN_FOR_ARITHMETIC = 4  # passages, when code finds none and a judge may
_MOST_FIGURES = 12


def neighbours(table: Passage, document: Document) -> list[Passage]:
    """The passages around a table, up to the next table with a caption of its own on each side."""
    found: list[Passage] = []
    at = table.position
    for side in (
        document.passages[max(at - NEAR, 0) : at][::-1],
        document.passages[at + 1 : at + NEAR + 1],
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


def for_figures(claim: str, offers: Sequence[tuple[Passage, SourceFacts]]) -> Iterator[Passage]:
    """For each amount, the passages that prove it right or wrong, best first among `offers`."""
    claimed = ClaimFacts.of(claim)
    offered = SourceFacts.joined(facts for _, facts in offers)
    placement = Placement(claim, claimed.figures, offered.cells)
    by_text = {each.context: passage for passage, facts in offers[::-1] for each in facts.prose}
    shown = [each for each in claimed.amounts if not offered.figures.lacks(each)]
    for figure in claimed.amounts[:_MOST_FIGURES]:
        found = offered.figures.agreeing(figure)
        found.sort(key=lambda given: placement.fit(figure, given), reverse=True)
        sound = [
            g for g in found if not placement.fault(figure, g, found) and not sign_fault(figure, g)
        ]
        if not sound or not placement.is_about(figure, sound[0]) or direction_of(figure):
            others = [each for each in shown if each is not figure]
            if derivation := derive(
                figure,
                others,
                offered.cells,
                offered.prose,
                is_given=bool(sound) and _is_distinctive(figure),
            ):
                found, sound = [], [each.given for each in derivation.operands]
                yield from filter(
                    None,
                    (g.cell.passage if g.cell else by_text.get(g.figure.context) for g in sound),
                )
                continue
        for given in (sound or found)[:1]:
            if placement.is_about(figure, given) or _is_distinctive(figure):
                yield from filter(
                    None, [given.cell.passage if given.cell else by_text.get(given.figure.context)]
                )
        if not sound:
            named = placement.named_cell(figure)
            yield from [named.passage] if named else []
            series = named_series(claim, offered.cells, offered.prose)
            places = (
                each.cell.passage
                if each.cell
                else by_text.get(each.operands[0].given.figure.context)
                for each in series
            )
            yield from list({each.id: each for each in places if each}.values())[
                :_SHOWN_FOR_ARITHMETIC
            ]


def _is_distinctive(figure: Figure) -> bool:
    """A long document has every number of one or two digits somewhere."""
    return len(figure.values[0].normalize().as_tuple().digits) > 2
