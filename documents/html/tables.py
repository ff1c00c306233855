"""An HTML table's cells under their columns, unless it only lays out the page."""

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from lxml.etree import _Element as Element

from documents.blocks import SPANNED
from documents.html.tree import element_text, holds

_PARTS = {"tr", "thead", "tbody", "tfoot", "caption", "script", "style"}
_WIDEST_SPAN = 100
_SPANNED_FOR_EACH_CELL = 30  # on average; unlimited spans could fill the memory
_MOST_PARAGRAPHS_IN_A_CELL = 6
_LONGEST_CELL = 1500


def row_elements(table: Element) -> list[Element]:
    """In the order shown, which has the foot last wherever it was written."""
    rows: list[Element] = []
    foot: list[Element] = []
    for child in table:
        if child.tag == "tr":
            rows.append(child)
        elif child.tag != "caption":
            (foot if child.tag == "tfoot" else rows).extend(child.iterchildren("tr"))
    return rows + foot


def holds_data(table: Element, rows: list[Element]) -> bool:
    if table.get("role") == "presentation" or max(map(len, rows), default=0) < 2:
        return False
    if _has_stray_text(table, rows):
        return False
    if len(rows) > 1 and len(rows[0].findall("th")) > 1:
        return not holds(table, "h1", "h2")
    if holds(table, "table", "h1", "h2", "h3", "h4") or (len(rows) == 1 and holds(table, "pre")):
        return False
    return len(rows) > 4 or not any(_is_a_page(cell) for row in rows for cell in row)


def marked_header_length(rows: list[Element]) -> int:
    """How many rows are marked as the header."""

    def is_header(row: Element) -> bool:
        parent = row.getparent()
        if parent is not None and parent.tag == "thead":
            return True
        return all(cell.tag == "th" or not element_text(cell).strip() for cell in row)

    marked = list(takewhile(is_header, rows))
    has_words = any(element_text(row).strip() for row in marked)
    return min(len(marked), 1 if len(marked) == len(rows) else len(rows)) * has_words


def grid(rows: Iterable[Iterable[Element]], read: Callable[[Element], str]) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each."""
    from_above: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row it fills
    allowance = 10_000
    for number, cells in enumerate(rows):
        row: list[str] = []
        for cell in cells:
            while (above := from_above.get(len(row))) and above[1] >= number:
                row.append(above[0])
            allowance += _SPANNED_FOR_EACH_CELL
            width, height = min(_span(cell, "colspan"), _WIDEST_SPAN), _span(cell, "rowspan")
            cost = (width + len(row) * (height > 1)) * height
            if cost > allowance:
                width = height = cost = 1
            allowance -= cost
            texts = [read(cell), *[SPANNED] * (width - 1)]
            if height > 1:
                last = number + height - 1
                from_above |= {at: (text, last) for at, text in enumerate(texts, len(row))}
            row += texts
        from_above = {at: above for at, above in from_above.items() if above[1] >= number}
        for at in range(len(row), max(from_above, default=-1) + 1):
            row.append(from_above.get(at, ("", 0))[0])
        yield row


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(int(value[:4]), 1) if value.isdecimal() else 1


def _has_stray_text(table: Element, rows: list[Element]) -> bool:
    """Text in no cell, as when a table is never closed. Read as cells, it would be lost."""
    groups = [table, *table.iterchildren("thead", "tbody", "tfoot")]
    for parent in (*groups, *rows):
        if (parent.text or "").strip():
            return True
        for child in parent:
            is_part = child.tag in ("td", "th") if parent.tag == "tr" else child.tag in _PARTS
            if (child.tail or "").strip() or (not is_part and element_text(child).strip()):
                return True
    return False


def _is_a_page(cell: Element) -> bool:
    breaks = sum(1 for _ in cell.iterdescendants("p", "br", "li"))
    return breaks > _MOST_PARAGRAPHS_IN_A_CELL and len(element_text(cell)) > _LONGEST_CELL
