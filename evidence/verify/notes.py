"""Puts the notes on figures of a report of ours back into the sentences that they belong to."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from evidence.verify.pieces import Piece
from formats.working import with_notes_inside

_ENTRY = re.compile(r"(?:^|\s)\[([a-z]{1,3})\]\s")


def with_notes_in_place(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """They are known by their form, since their heading may be in any language."""
    for at in reversed(range(len(pieces) - 1)):
        if pieces[at].kind == "heading" and re.match(r"\s*\[a\]\s", pieces[at + 1].text):
            section = [*takewhile(lambda piece: piece.kind != "heading", pieces[at + 1 :])]
            _, *found = _ENTRY.split(" ".join(" ".join(each.text for each in section).split()))
            notes = dict(zip(found[::2], found[1::2], strict=True))
            rest = [*pieces[:at], *pieces[at + 1 + len(section) :]]
            placed = [replace(each, text=with_notes_inside(each.text, notes)) for each in rest]
            if placed != rest:
                return placed
    return pieces
