"""The lines of one column, gathered into paragraphs."""

import re
from collections.abc import Sequence
from itertools import pairwise

from documents.pdf.spans import BULLET, NUMBER, PdfSpan, reads_right_to_left

SENTENCE_END = re.compile(r"[.!?:。！？؟।][\"'”’)\]⁰¹²³⁴-⁹]*$|\]$")
_CITATION = re.compile(r"\[(?:\d+\]|⚠)(?!.*://)")
_ENTRY = re.compile(r"\[\d{1,3}\] |[⁰¹²³⁴-⁹⁽⁾]+ ?\w|\^\(|[*†‡]+ ?\w")
_FIELD = re.compile(r"[A-Z][\w ]{0,24}: ")


def usual_leading(lines: Sequence[PdfSpan], otherwise: float) -> float:
    """The distance between the lines of a paragraph, in units of their size."""
    steps = sorted(
        (line.y - above.y) / line.size
        for above, line in pairwise(lines)
        if above.size == line.size and 0.9 < (line.y - above.y) / line.size < 2.6
        if line.text[:1].isalpha() and not line.text[0].isupper() and above.text[-1:] not in ".。।"
    )
    return steps[(len(steps) - 1) // 2] if steps else otherwise


def text_edges(lines: Sequence[PdfSpan], column: tuple[float, float]) -> tuple[float, float]:
    """Where prose is wrapped, which may be short of a wide table or beyond every short line."""
    wrapped = [
        a.right for a, b in pairwise(lines) if b.text[:1].isalpha() and not b.text[0].isupper()
    ]
    if wrapped:
        return column[0], max(line.right for line in lines)
    return column[0], max([column[1], *(column[0] + line.size * 25 for line in lines[:1])])


def lines_by_paragraph(
    lines: Sequence[PdfSpan], leading: float, edges: tuple[float, float]
) -> list[list[PdfSpan]]:
    paragraphs: list[list[PdfSpan]] = []
    for line in lines:
        if paragraphs and _runs_on(paragraphs[-1], line, leading, edges):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def is_full(above: PdfSpan, line: PdfSpan, edges: tuple[float, float]) -> bool:
    """Whether the first word of `line` had no room on the line above."""
    room = above.left - edges[0] if reads_right_to_left(above.text) else edges[1] - above.right
    word = len(line.text.partition(" ")[0]) * (line.right - line.left) / max(len(line.text), 1)
    return room < min(word, line.size * 12) + line.size * 2.5


def _runs_on(
    paragraph: list[PdfSpan], line: PdfSpan, leading: float, edges: tuple[float, float]
) -> bool:
    above = paragraph[-1]
    step = (line.y - above.y) / max(line.size, above.size)
    has_ended = bool(SENTENCE_END.search(above.text[-8:]))
    goes_on = line.text[:1].islower() and not has_ended and not _is_listed(line)
    if abs(above.size - line.size) > 0.12 * line.size or step > leading * (
        1.5 if goes_on else 1.22
    ):
        return False
    if goes_on or (above.monospaced and line.monospaced and not BULLET.match(line.text)):
        return True
    full = is_full(above, line, edges)
    if _CITATION.match(line.text) and has_ended and full:
        return True
    if _is_listed(line):
        is_dash = line.text[0] in "–-o"  # which a line of prose may begin with too
        is_announced = above.text.endswith(":") if is_dash else has_ended or BULLET.match(line.text)
        if is_announced or not full or _is_listed(paragraph[0]):
            return False
    if above.bold != line.bold and (has_ended or not full):
        return False
    is_indented = line.left > above.left + line.size * 0.8 and not reads_right_to_left(line.text)
    if has_ended and is_indented and not (len(paragraph) == 1 and _is_listed(above)):
        return False
    if _FIELD.match(line.text) and _FIELD.match(above.text):
        return False
    return full or (not has_ended and is_nearly_full(above, edges))


def is_nearly_full(line: PdfSpan, edges: tuple[float, float]) -> bool:
    return line.right - line.left > (edges[1] - edges[0]) * 0.75


def _is_listed(line: PdfSpan) -> bool:
    """A space comes first where the number of a note was taken out."""
    return line.text[:1] == " " or any(sign.match(line.text) for sign in (BULLET, NUMBER, _ENTRY))
