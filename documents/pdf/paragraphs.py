"""The lines of one column, gathered into paragraphs."""

import re
from collections.abc import Sequence
from itertools import pairwise

from documents.pdf.spans import BULLET, NUMBER, Span, is_right_to_left

SENTENCE_END = re.compile(r"[.!?:。！？؟।][\"'”’)\]⁰¹²³⁴-⁹]*$|\]$")
_CITATION = re.compile(r"\[(?:\d+\]|⚠)(?!.*://)")
_ENTRY = re.compile(r"\[\d{1,3}\] |[⁰¹²³⁴-⁹⁽⁾]+ ?\w|\^\(")
_FIELD = re.compile(r"[A-Z][\w ]{0,24}: ")


def usual_leading(lines: Sequence[Span]) -> float:
    """The distance between the lines of a paragraph, in units of their size."""
    pairs = [
        (a, b) for a, b in pairwise(lines) if a.size == b.size and 0.9 < (b.y - a.y) / a.size < 2.6
    ]
    running = [(a, b) for a, b in pairs if b.text[:1].islower()]
    steps = sorted((b.y - a.y) / a.size for a, b in running or pairs)
    return steps[len(steps) // (2 if running else 4)] if steps else 1.3


def paragraphs_of(
    lines: Sequence[Span], leading: float, edges: tuple[float, float]
) -> list[list[Span]]:
    paragraphs: list[list[Span]] = []
    for line in lines:
        if paragraphs and _runs_on(paragraphs[-1], line, leading, edges):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def is_full(above: Span, line: Span, edges: tuple[float, float]) -> bool:
    """Whether the first word of `line` had no room on the line above."""
    room = above.left - edges[0] if is_right_to_left(above.text) else edges[1] - above.right
    word = len(line.text.partition(" ")[0]) * (line.right - line.left) / max(len(line.text), 1)
    return room < min(word, line.size * 12) + line.size * 2.5


def _runs_on(paragraph: list[Span], line: Span, leading: float, edges: tuple[float, float]) -> bool:
    above = paragraph[-1]
    step = (line.y - above.y) / max(line.size, above.size)
    if abs(above.size - line.size) > 0.12 * line.size or step > leading * 1.2 + 0.05:
        return False
    if above.monospaced and line.monospaced:
        return True
    has_ended, full = SENTENCE_END.search(above.text[-8:]), is_full(above, line, edges)
    if BULLET.match(line.text) and (has_ended or not full or line.text[0] not in "–-o§"):
        return False
    if _CITATION.match(line.text) and has_ended and full:
        return True
    is_listed = NUMBER.match(line.text) or _ENTRY.match(line.text) or line.text[:1] in ("", " ")
    if is_listed and (
        has_ended or not full or line.left < above.left - 2 or NUMBER.match(above.text)
    ):
        return False
    if line.text[:1].islower() and not has_ended:
        return True
    if above.bold != line.bold and (
        (line.bold and has_ended)
        or not full
        or (len(paragraph) == 1 and above.bold and not line.bold and has_ended)
    ):
        return False
    is_hanging = len(paragraph) == 1 and (
        BULLET.match(above.text) or NUMBER.match(above.text) or _ENTRY.match(above.text)
    )
    is_indented = line.left > above.left + line.size * 0.8 and not is_right_to_left(line.text)
    if has_ended and is_indented and not is_hanging:
        return False
    if _FIELD.match(line.text) and _FIELD.match(above.text):
        return False
    return full or (not has_ended and _is_nearly_full(above, edges))


def _is_nearly_full(line: Span, edges: tuple[float, float]) -> bool:
    return line.right - line.left > (edges[1] - edges[0]) * 0.75
