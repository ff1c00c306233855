"""Figures that a claim takes from what the user said."""

import re

from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigures
from evidence.figures.labels import stems_of
from evidence.figures.sentences import sentence_around

_YOURS = re.compile(r"\byour (?:\w+ ){0,2}$", re.IGNORECASE)


def is_from_user(figure: Figure, said: GivenFigures) -> bool:
    """The same number is not enough: it needs the same unit or the same word beside it.

    A year that the user asks about is no evidence that a passage is about that year.
    """
    is_yours = bool(_YOURS.search(sentence_around(figure)[0]))
    for theirs, _ in said.agreeing(figure):
        beside = [(figure.after, theirs.after), (figure.before, theirs.before)]
        same_word = any(stems_of(a) and stems_of(a) == stems_of(b) for a, b in beside)
        same_form = figure.text == theirs.text and not figure.text.isdigit()
        is_whole = theirs.context == theirs.text or f"; {theirs.text} ;" in f"; {theirs.context} ;"
        is_tied = same_word or same_form or bool(figure.unit.dimension and theirs.unit.dimension)
        if is_yours or is_whole or (is_tied and not figure.is_year):
            return True
    return False


def with_its_noun(figure: Figure) -> str:
    """As it is shown to the reader: "300 GB" or "2-year", and not "300" or "2"."""
    noun = re.match(r"[ -]?[^\W\d]+", figure.context[figure.end : figure.end + 30])
    is_bare = not figure.unit.dimension and not figure.is_year
    return figure.text + noun[0] if noun and is_bare and stems_of(noun[0]) else figure.text
