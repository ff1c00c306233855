"""Words that stand together on a page, and the lines that they form.

Positions are in points, as the text is read: x grows to the right and y downwards.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from documents.marks import NOTE_NUMBERS, as_note, in_box, join
from models.evidence import Box
from text.cleaning import as_subscript, as_superscript

CELL_GAP = 0.9  # in units of the type size, like every gap here
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
BULLET = re.compile(r"[•‣▪◦●○■□◆♦➢►✓·∙\ue000-\uf8ff]|[–-](?= |$)|o(?= [A-Z]|$)")
NUMBER = re.compile(r"(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\.)(?= |$)")
_BRACKETED_LETTERS = re.compile(r"(?:\([a-z]\),? ?)+")
_FIGURE_GAP = re.compile(r"[\d%)] [\d(.$€£−–-]")


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(slots=True)
class PdfSpan:
    """Words on one baseline, with no wide gap between them."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    words: list[Word]
    bold: bool = False
    italic: bool = False
    monospaced: bool = False
    follows_space: bool = False  # in the text layer, however narrow the gap

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def centre_y(self) -> float:
        return self.y - self.size * 0.3

    def part(self, words: list[Word]) -> "PdfSpan":
        text = join((word.text for word in words), " ")
        left, right = min(word.left for word in words), max(word.right for word in words)
        return replace(self, text=text, left=left, right=right, words=words)


Line = list[PdfSpan]  # from left to right


class Rule(NamedTuple):
    """A drawn line: horizontal at y = `at`, or vertical at x = `at`."""

    at: float
    start: float
    end: float


class Rules(NamedTuple):
    horizontal: Sequence[Rule] = ()
    vertical: Sequence[Rule] = ()


class Frame(NamedTuple):
    """How positions in the direction of reading lie on the page as it is shown."""

    page: int
    left: float
    top: float
    width: float
    height: float
    turns: int = 0  # quarters, clockwise

    def boxed(self, span: PdfSpan) -> str:
        page, x, y, width, height, turns = self
        left, right = _share(span.left - x, width), _share(span.right - x, width)
        top = _share(span.y - span.size * 0.85 - y, height)
        bottom = _share(span.y + span.size * 0.25 - y, height)
        for _ in range(turns):
            left, top, right, bottom = round(1 - bottom, 4), left, round(1 - top, 4), right
        return in_box(span.text, Box(page, left, top, right, bottom))


def lines_of_spans(spans: Iterable[PdfSpan], *, with_notes: bool = False) -> list[Line]:
    """From top to bottom. `with_notes` takes raised numbers for the signs of notes."""
    groups: list[list[PdfSpan]] = []
    main = None
    for span in sorted(spans, key=attrgetter("y")):
        if main and _is_on_line(span, main, groups[-1][0]):
            groups[-1].append(span)
            main = span if span.size > main.size * 1.1 else main
        else:
            groups.append([span])
            main = span
    return [_line(sorted(group, key=attrgetter("left")), with_notes) for group in groups]


def as_one(line: Line) -> PdfSpan:
    return line[0] if len(line) == 1 else _joined(line, [" "] * (len(line) - 1))


def reads_right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) * 2 > sum(map(str.isalpha, text))


def _share(part: float, whole: float) -> float:
    """To four places. This is called for every edge of every line, and `round` is slow."""
    return 0.0 if part < 0 else 1.0 if part > whole else int(part / whole * 10_000 + 0.5) / 10_000


def _is_on_line(span: PdfSpan, main: PdfSpan, highest: PdfSpan) -> bool:
    if span.y - highest.y > max(span.size, highest.size) * 0.9:
        return False  # two lines of one column, with a line of the next column between them
    small, large = sorted((main.size, span.size))
    is_shifted = small < large * 0.88
    return span.y - main.y < (min(large * 0.6, small * 0.95) if is_shifted else small * 0.53)


def _line(spans: list[PdfSpan], with_notes: bool) -> Line:
    if len(spans) == 1:
        return spans
    groups = [[spans[0]]]
    for span in spans[1:]:
        last = groups[-1][-1]
        gap = (span.left - last.right) / max(span.size, last.size)
        figures = gap > 0.4 and _FIGURE_GAP.fullmatch(f"{last.text[-1:]} {span.text[:1]}")
        if gap > CELL_GAP or figures:
            groups.append([span])
        else:
            groups[-1].append(span)
    return [group[0] if len(group) == 1 else _merged(group, with_notes) for group in groups]


def _merged(spans: list[PdfSpan], with_notes: bool) -> PdfSpan:
    largest = max(span.size for span in spans)
    main = max((s for s in spans if s.size > largest * 0.88), key=lambda s: s.right - s.left)
    parts = [_shifted(span, main, with_notes) for span in spans]
    if with_notes and not parts[0].text:  # the number of the note itself
        parts[0] = replace(parts[0], text=join([parts[0].text, " "]))
    spaces = [
        " " * (b.left - a.right > main.size * 0.14 or (b.follows_space and a.size == b.size))
        for a, b in pairwise(spans)
    ]
    return _joined(parts, spaces, main)


def _shifted(span: PdfSpan, main: PdfSpan, with_notes: bool) -> PdfSpan:
    """A superscript or subscript, written as one."""
    rise = (main.y - span.y) / main.size
    if span.size > main.size * 0.88 or -0.08 < rise < 0.18:
        return span
    if _BRACKETED_LETTERS.fullmatch(span.text):  # cannot be misread
        return span
    if rise > 0 and with_notes and NOTE_NUMBERS.fullmatch(span.text):
        text = as_note(str(span.text))
    else:
        text = as_superscript(span.text) if rise > 0 else as_subscript(span.text)
    return replace(span, text=text, words=[Word(text, span.left, span.right)])


def _joined(
    spans: Sequence[PdfSpan], separators: Sequence[str], main: PdfSpan | None = None
) -> PdfSpan:
    main = main or max(spans, key=lambda span: span.right - span.left)
    texts, words = [spans[0].text], list(spans[0].words)
    for separator, span in zip(separators, spans[1:], strict=True):
        texts += [separator, span.text]
        first, *others = span.words
        if not separator:
            last = words.pop()
            first = Word(join([last.text, first.text]), last.left, first.right)
        words += [first, *others]
    text = join(texts)
    if reads_right_to_left(text):
        text = join(reversed(texts))
    lettered = [span for span in spans if any(map(str.isalpha, span.text))] or [main]
    return PdfSpan(
        text,
        spans[0].left,
        max(span.right for span in spans),
        main.y,
        main.size,
        words,
        all(span.bold for span in lettered),
        all(span.italic for span in lettered),
        all(span.monospaced for span in lettered),
    )
