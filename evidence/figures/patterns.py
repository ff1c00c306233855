"""Fast regular expressions for long lists of words."""

import re
from collections.abc import Iterable
from itertools import groupby

from evidence.figures.vocabulary import SCALES

# Latin, Greek and Cyrillic. A class of all letters takes 5 ms to compile, wherever it is repeated.
ALPHABETIC = "(?-i:[A-Za-zºÀ-ÖØ-öø-\u052f\u1e00-\u1fff])"


def one_of(names: Iterable[str]) -> str:
    """A pattern for the longest of the names that does not end inside a word."""
    return rf"(?:{_branching(sorted(set(names)))})(?!(?<={ALPHABETIC}){ALPHABETIC})"


def _branching(names: list[str]) -> str:
    """Letter by letter, since `re` would try each of the sorted names at each place of a text."""
    if len(names) == 1:
        return re.escape(names[0])
    branches = (
        re.escape(first) + _branching([name[1:] for name in alike])
        for first, alike in groupby(filter(None, names), key=lambda name: name[0])
    )
    return f"(?:{'|'.join(branches)}){'?' if '' in names else ''}"


SCALE_WORD = one_of(SCALES)
