"""What all Office programs draw alike: shapes with text, tables, charts and SmartArt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lxml.etree import _Element as Element

from documents.blocks import ContentBlock, Item, Paragraph
from documents.numerals import numeral
from documents.office.charts import chart_tables
from documents.office.equations import equation_text
from documents.office.grids import Grid, blocks_as_line
from documents.office.package import RELATION_ID, Package, children, integer, is_true, local_name
from documents.office.spans import STRUCK, OfficeSpan, in_font, spans_as_text
from documents.tables.cells import CellAllowance

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_DIAGRAM_DATA = RELATION_ID.removesuffix("id") + "dm"
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_BULLETS = re.compile("bu(?:None|AutoNum|Char|Blip)")


class Drawings:
    """Those of one part."""

    def __init__(self, package: Package, part: str, allowance: CellAllowance) -> None:
        self._package, self._part, self._allowance = package, part, allowance

    def shapes(self, parent: Element) -> Iterator[Element]:
        """Those that are shown, out of their groups."""
        for element in children(parent):
            self._package.check_stop()
            about = element.find("*/{*}cNvPr")
            is_shape = local_name(element) in ("sp", "graphicFrame")
            if (
                about is not None
                and is_true(about.get("hidden"))
                and local_name(element) != "spTree"
            ):
                if any(each.text for each in element.iter(f"{A}t")):
                    self._package.leave_out("hidden shapes")
            elif is_shape:
                yield element
            else:
                yield from self.shapes(element)

    def blocks(self, shape: Element, inherited: Sequence[Element] = ()) -> Iterator[ContentBlock]:
        """`inherited` are the list styles of the shape's layout and master."""
        for body in shape.iterfind("{*}txBody"):
            yield from self.paragraphs(body, inherited)
        for element in shape.iterfind(f"{A}graphic/{A}graphicData/*"):
            if element.tag == f"{A}tbl":
                yield from self._table(element)
            elif next(element.iter("{*}oleObj"), None) is not None:
                self._package.leave_out("embedded objects")
            else:
                yield from self.linked_blocks(element)

    def linked_blocks(self, reference: Element) -> Iterator[ContentBlock]:
        """Of a chart or of SmartArt, which have parts of their own."""
        kind = local_name(reference)
        if kind in ("chart", "relIds"):
            relation = reference.get(RELATION_ID if kind == "chart" else _DIAGRAM_DATA)
            if (name := self._package.target(self._part, relation)) not in self._package:
                return
            root = self._package.xml(name)
            if kind == "relIds":
                yield from self._diagram(root)
            elif tables := list(chart_tables(root, self._allowance)):
                yield from tables
            else:
                self._package.leave_out("charts that hold no figures")

    def paragraphs(
        self, body: Element, inherited: Sequence[Element] = ()
    ) -> Iterator[ContentBlock]:
        lists = [*body.iterfind(f"{A}lstStyle"), *inherited]
        counts: dict[int, tuple[object, int]] = {}
        for paragraph in body.iterfind(f"{A}p"):
            self._package.check_stop()
            own = paragraph.findall(f"{A}pPr")
            level = integer(own[0].get("lvl") if own else None) + 1
            styles = [style for each in lists for style in each.iterfind(f"{A}lvl{abs(level)}pPr")]
            looks = [look for style in styles for look in style.iterfind(f"{A}defRPr")]
            text = spans_as_text(self._spans(paragraph, looks))
            if not text.strip() and not paragraph.findtext(f"{A}r/{A}t"):
                continue
            bullets = (
                e for style in own + styles for e in style if _BULLETS.fullmatch(local_name(e))
            )
            bullet = next(bullets, None)
            number = _number(bullet, level, counts)
            is_item = bullet is not None and local_name(bullet) != "buNone"
            if text.strip():
                yield Item(text, number, level) if is_item else Paragraph(text)

    def _spans(self, paragraph: Element, inherited: list[Element]) -> Iterator[OfficeSpan]:
        for element in children(paragraph):
            name = local_name(element)
            if name == "br":
                yield OfficeSpan("\n")
            elif name == "m":
                yield OfficeSpan(equation_text(element))
            elif text := element.findtext(f"{A}t"):
                looks = [*element.iterfind(f"{A}rPr"), *inherited]
                if _first(looks, "strike") not in ("", "noStrike") and text.strip():
                    self._package.leave_out(STRUCK)
                    continue
                shift = float(_first(looks, "baseline").rstrip("%") or 0)
                font = _first(element.findall(f"{A}rPr/{A}latin"), "typeface")
                script = "superscript" if shift > 0 else "subscript" if shift < 0 else ""
                yield OfficeSpan(in_font(text, font), script)

    def _table(self, table: Element) -> Iterator[ContentBlock]:
        grid = Grid(self._allowance)
        for row in table.iterfind(f"{A}tr"):
            grid.add_row()
            for cell in row.iterfind(f"{A}tc"):
                if is_true(cell.get("hMerge")):
                    grid.continue_left()
                elif is_true(cell.get("vMerge")):
                    grid.continue_above()
                else:
                    grid.add_cell(list(self.blocks(cell)))
        return grid.blocks()

    def _diagram(self, model: Element) -> Iterator[ContentBlock]:
        """As the outline that its author typed. Points are stored in no particular order."""
        texts = {
            point.get("modelId", ""): blocks_as_line(
                block for body in point.iterfind("{*}t") for block in self.paragraphs(body)
            )
            for point in model.iterfind("{*}ptLst/{*}pt")
        }
        below: defaultdict[str, list[str]] = defaultdict(list)
        links = model.findall("{*}cxnLst/{*}cxn")
        for link in sorted(links, key=lambda each: integer(each.get("srcOrd"))):
            if link.get("type", "parOf") == "parOf":
                below[link.get("srcId", "")].append(link.get("destId", ""))
        inner = {name for names in below.values() for name in names}
        pending = [(name, 1) for name in sorted(texts, key=inner.__contains__)][::-1]
        while pending:
            name, level = pending.pop()
            if text := texts.pop(name, ""):
                yield Item(text, level=level)
            pending += ((each, level + bool(text)) for each in reversed(below.pop(name, [])))


def _first(elements: list[Element], attribute: str) -> str:
    return next(filter(None, (each.get(attribute) for each in elements)), "")


def _number(bullet: Element | None, level: int, counts: dict[int, tuple[object, int]]) -> str:
    """A count goes on until a paragraph at its level or above is numbered in another way."""
    before = counts.get(level)
    for deeper in [each for each in counts if each >= level]:
        del counts[deeper]
    if bullet is None or local_name(bullet) != "buAutoNum":
        return ""
    scheme, start = bullet.get("type", ""), integer(bullet.get("startAt"), 1)
    count = before[1] + 1 if before and before[0] == (scheme, start) else start
    counts[level] = (scheme, start), count
    pattern = next((each for name, each in _PUNCTUATION.items() if scheme.endswith(name)), "{}")
    return pattern.format(numeral(count, _NUMERALS.get(scheme[:7], "decimal")))
