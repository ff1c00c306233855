"""Paragraphs and tables that go on in the next column or on the next page."""

import re
from collections.abc import Sequence
from dataclasses import replace

from documents.blocks import Item, Paragraph, Table
from documents.lead_ins import is_title, with_captions
from documents.marks import cut, join, stripped
from documents.pdf.figures import is_amount
from documents.pdf.layout import Placed
from documents.pdf.paragraphs import SENTENCE_END, is_nearly_full
from documents.pdf.wrapping import Spelling
from text.sentences import split_sentences

_CONTINUED = re.compile(r"\(?\b(?:continued|cont'd|cont\.|fortsetzung|suite)\)?$", re.IGNORECASE)


def continue_paragraph(
    before: list[Placed], after: list[Placed], spelling: Spelling, *, whole: bool
) -> None:
    """Moves the rest of a broken sentence back, or with `whole` the rest of its paragraph."""
    if not before or not after or not isinstance(rest := after[0].block, Paragraph):
        return
    size = after[0].lines[0].size
    # Footnotes, in smaller type, may stand between the two halves.
    at = next(
        (n for n in reversed(range(len(before))) if before[n].lines[-1].size > size * 0.95), -1
    )
    start, lines, edges = before[at]
    if not isinstance(start, Paragraph | Item) or abs(lines[-1].size - size) > size * 0.12:
        return
    if SENTENCE_END.search(start.text[-8:]) or not start.text or not rest.text:
        return
    is_long = lines[-1].right - lines[-1].left > size * 12
    if not (rest.text[0].islower() or (is_long and is_nearly_full(lines[-1], edges))):
        return
    first = rest.text if whole else next(iter(split_sentences(rest.text)), "")
    end = rest.text.find(first) + len(first)
    text = join(spelling.joined(start.text, cut(rest.text, 0, end)))
    left_over = stripped(cut(rest.text, end))
    before[at] = (after[0] if whole else before[at])._replace(block=replace(start, text=text))
    after[:1] = [after[0]._replace(block=Paragraph(left_over))] if left_over else []


def continue_table(before: list[Placed], after: list[Placed]) -> None:
    """Gives the table that opens a page the header and caption of the one that it continues."""
    last = next(
        (n for n in reversed(range(len(before))) if isinstance(before[n].block, Table)), None
    )
    at = next((n for n, each in enumerate(after[:3]) if isinstance(each.block, Table)), None)
    if last is None or at is None:
        return
    size = before[last].lines[-1].size
    if not all(_is_aside(each, size) for each in (*before[last + 1 :], *after[:at])):
        return
    *_, first = with_captions(each.block for each in before[: last + 1])
    rest = after[at].block
    if not isinstance(first, Table) or not isinstance(rest, Table):
        return
    rows = list(rest.rows)
    if not rows or {len(row) for row in first.rows} != {len(row) for row in rows}:
        return
    if rest.columns == first.columns:
        continued = replace(rest, caption=rest.caption or first.caption)
    elif not rest.header or (not after[at].lines[0].bold and _is_like_a_row(rest.header, rows[0])):
        continued = Table(first.header, [*rest.header, *rows], first.caption)
    else:
        return
    after[at] = after[at]._replace(block=continued)


def _is_aside(placed: Placed, size: float) -> bool:
    if not isinstance(placed.block, Paragraph | Item):
        return False
    text = placed.block.text
    return placed.lines[0].size < size * 0.95 or (is_title(text) and bool(_CONTINUED.search(text)))


def _is_like_a_row(header: Sequence[list[str]], row: list[str]) -> bool:
    """A first row is taken for a header, though it may have figures where the next one has."""
    return len(header) == 1 and list(map(is_amount, header[0])) == list(map(is_amount, row))
