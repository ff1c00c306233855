"""A report in PDF. Its paragraphs, headings and note numbers are told by size and position."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from statistics import median_low, mode
from typing import Any, NamedTuple

from documents.pdf import PDFIUM_LOCK, open_pdf
from evidence.figures.parsing import CJK
from evidence.verify.pieces import RAISED, Piece, linked, literal, raised, unlinked
from models.errors import UnreadableError

MOST_PAGES = 500
_BULLET = re.compile(r"[•‣▪◦●–-] ")
_ITEM = re.compile(r"(?:[•‣▪◦●–-]|\d{1,3}[.)]) ")
_WRAPPED_MARKER = re.compile(r"\[(?:\d+\]|⚠)(?!.*://).*")
_PAGE_NUMBER = re.compile(r"(?:page )?\d+(?: ?(?:/|of) ?\d+)?", re.IGNORECASE)
_LINE_END_HYPHENS = "\x02\ufffe\xad"


class _Glyph(NamedTuple):
    text: str
    size: float
    x: float
    y: float
    bottom: float  # of its ink, which tells a raised digit
    target: str


class _Line(NamedTuple):
    text: str
    size: float
    left: float
    right: float
    y: float
    page: int


def read_pdf(data: bytes) -> list[Piece]:
    with PDFIUM_LOCK, closing(open_pdf(data)) as pdf:
        if len(pdf) > MOST_PAGES:
            raise UnreadableError(f"too large: over the limit of {MOST_PAGES} pages; split it")
        pages = [list(_lines(pdf, number)) for number in range(len(pdf))]
    lines = _without_margins([page for page in pages if page])
    if not lines:
        raise UnreadableError("it has no text layer; run OCR on it first")
    sizes = Counter(line.size for line in lines for _ in line.text)
    common = (size for size, count in sizes.items() if count > sizes.total() / 6)
    body = max(common, default=sizes.most_common(1)[0][0]) or 1
    steps = [a.y - b.y for a, b in pairwise(lines) if a.y - b.y >= a.size and a.size == b.size]
    leading = min(median_low(sorted(steps)[: len(steps) // 2 + 1] or [body]), body * 2.4)
    margin = max(line.right for line in lines)
    paragraphs = [[lines[0]]]
    for above, line in pairwise(lines):
        if _runs_on(above, line, leading * max(1, line.size / body), margin):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    pieces = [_piece(paragraph, body) for paragraph in paragraphs]
    for before, piece in pairwise([Piece("paragraph", ""), *pieces]):
        opens_table = piece.kind == "row" and before.kind not in ("header", "row")
        if opens_table and not re.search(r"\[\d|\ue000", piece.text):
            piece.kind = "header"
    return pieces


def _lines(pdf: Any, number: int) -> Iterator[_Line]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        glyphs = list(_glyphs(layer, list(_links(pdf, page))))
    line: list[_Glyph] = []
    for glyph in glyphs:
        if glyph.text.isspace():
            line += [line[-1]._replace(text=" ")] if line else []
            continue
        if line and abs(glyph.y - line[-1].y) > max(glyph.size, line[-1].size) * 0.7:
            yield _line(line, number)
            line = []
        if len(line) > 1 and _opens_cell(glyph, line):
            line.append(glyph._replace(text="\t", target="", bottom=glyph.y))
        line.append(glyph)
    if line:
        yield _line(line, number)


def _opens_cell(glyph: _Glyph, line: Sequence[_Glyph]) -> bool:
    """A wide gap, other than the one after a list's bullet or number."""
    if glyph.x - line[-1].x < glyph.size * 2.2:
        return False
    return not re.fullmatch(r"\W+|\[?\d+[.)\]] ?", "".join(each.text for each in line))


def _glyphs(layer: Any, links: Sequence[tuple[Any, str]]) -> Iterator[_Glyph]:
    from pypdfium2 import raw  # type: ignore[import-untyped]

    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    for index in range(layer.count_chars()):
        raw.FPDFText_GetCharOrigin(layer, index, x, y)
        raw.FPDFText_GetMatrix(layer, index, matrix)
        size = round(raw.FPDFText_GetFontSize(layer, index) * abs(matrix.d), 1)
        across, up = x.value + size / 8, y.value + size / 4
        targets = (
            target
            for box, target in links
            if box.left <= across <= box.right and (box.bottom - up) * (box.top - up) <= 0
        )
        text = chr(min(raw.FPDFText_GetUnicode(layer, index), 0x10FFFF))
        bottom = layer.get_charbox(index)[1] if text.isdigit() else y.value
        yield _Glyph(text, size, x.value, y.value, bottom, next(targets, ""))


def _links(pdf: Any, page: Any) -> Iterator[tuple[Any, str]]:
    """The boxes that lead to an address outside the report."""
    from pypdfium2 import raw

    place, link = ctypes.c_int(0), raw.FPDF_LINK()
    address = ctypes.create_string_buffer(8192)
    while raw.FPDFLink_Enumerate(page, place, link):
        action, box = raw.FPDFLink_GetAction(link), raw.FS_RECTF()
        length = raw.FPDFAction_GetURIPath(pdf, action, address, len(address)) if action else 0
        if 1 < length <= len(address) and raw.FPDFLink_GetAnnotRect(link, box):
            yield box, address.value.decode(errors="replace")


def _line(glyphs: Sequence[_Glyph], page: int) -> _Line:
    size, y = mode(each.size for each in glyphs), mode(each.y for each in glyphs)

    def target_of(glyph: _Glyph) -> str:
        return glyph.target or RAISED * (glyph.bottom > y + size * 0.2)

    text = ""
    for target, run in groupby(glyphs, key=target_of):
        words = "".join(literal(each.text) if each.text != "\t" else "\t" for each in run)
        label = words.rstrip(" ")
        text += raised(label) if target == RAISED else linked(label, target) if target else label
        text += " " * (label != words)
    return _Line(text.strip(), size, glyphs[0].x, glyphs[-1].x, y, page)


def _without_margins(pages: Sequence[Sequence[_Line]]) -> list[_Line]:
    """Without page numbers and running heads."""

    def look(line: _Line) -> tuple[str, int]:
        return re.sub(r"^\d+|\d+(?: ?/ ?\d+)?$", "", line.text), round(line.y)

    edges = {
        line
        for page in pages
        for line, inner in ((page[0], page[1:2]), (page[-1], page[-2:-1]))
        if all(abs(line.y - each.y) > line.size * 2 for each in inner) and "[" not in line.text
    }
    repeats = Counter(map(look, edges))
    return [
        line
        for page in pages
        for line in page
        if line not in edges or not (repeats[look(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text))
    ]


def _is_next_cell(above: _Line, line: _Line) -> bool:
    """After a cell of several lines, the text goes a little way back up, and to the right."""
    rises = 0 < line.y - above.y < line.size * 15
    return rises and line.page == above.page and line.left > above.left


def _runs_on(above: _Line, line: _Line, leading: float, margin: float) -> bool:
    text, before = unlinked(line.text), unlinked(above.text)
    if abs(above.size - line.size) > 0.15 * line.size or _BULLET.match(text):
        return False
    if _is_next_cell(above, line):
        return True
    is_cited = _WRAPPED_MARKER.fullmatch(text) and re.search(r"[.!?。\]]$", before)
    if is_cited and above.right > margin - line.size * 6:
        return True
    room_left = margin - above.right > line.size * (len(text.partition(" ")[0]) * 0.6 + 4)
    if line.page != above.page or line.y > above.y:
        return not room_left and not re.search(r"[.!?。\]]$", before)
    if above.y - line.y > leading * 1.2 or ("\t" in above.text and "\t" in line.text):
        return False
    return not (room_left and (_ITEM.match(text) or re.search(r"[.!?。\]]$", before)))


def _piece(lines: Sequence[_Line], body: float) -> Piece:
    text = lines[0].text + "".join(
        ("\t" if _is_next_cell(above, line) else "\n") + line.text
        for above, line in pairwise(lines)
    )
    text = re.sub(f"[{_LINE_END_HYPHENS}]\n?", "-", text)
    text = re.sub(rf"(?<=\w-)\n|(?<=[{CJK}，。])\n(?=[{CJK}])", "", text)
    text = re.sub(rf"(?<=[{CJK}]) (?=\w)|(?<=\w) (?=[{CJK}])", "", text) if "。" in text else text
    text = re.sub(r"(://[^\s\ue001]*)\n(?=[^\s\[]*[/=_.-][^\s]*\w/?(?:\n|$))", r"\1", text)
    if "\t" in text:
        return Piece("row", text)
    if lines[0].size > body * 1.08 and len(lines) < 4 and not re.search(r"[.。\]\ue002]$", text):
        return Piece("heading", text, level=1 if lines[0].size > body * 1.7 else 2)
    if bullet := _BULLET.match(text):
        return Piece("bullet", text[bullet.end() :])
    return Piece("paragraph", text)
