"""Text that knows where its stretches lead, and where they stand on a page."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from models.evidence import Box

NOTE_NUMBERS = re.compile(r"\d[\d,–\- ]*")  # as raised after a sentence: "3", or "1, 4–6"
_LONGEST_REWRITE = 80  # characters that may be gained or lost between two marks


class Mark(NamedTuple):
    """A stretch of text that is a link or code, or that fills a box on a page.

    A `note` is a footnote's sign. It is no part of the text, so it has no length, and keeps its
    `label` here.
    """

    start: int
    end: int
    kind: Literal["link", "code", "note", "box"]
    target: str = ""  # an address or an #anchor
    label: str = ""
    box: Box | None = None


class MarkedText(str):
    """A string with marks. String methods drop them; the functions below keep them."""

    __slots__ = ("marks",)
    marks: Sequence[Mark]


def marks_of(text: str) -> Sequence[Mark]:
    return text.marks if isinstance(text, MarkedText) else ()


def marked(text: str, marks: Sequence[Mark]) -> str:
    if not marks:
        return str(text)
    result = MarkedText(text)
    result.marks = marks
    return result


def as_link(text: str, target: str) -> str:
    return marked(text, [Mark(0, len(text), "link", target), *marks_of(text)])


def as_code(text: str) -> str:
    return marked(text, [Mark(0, len(text), "code"), *marks_of(text)])


def as_note(label: str, target: str = "") -> str:
    return marked("", [Mark(0, 0, "note", target, label)])


def in_box(text: str, box: Box) -> str:
    """For one line of a paragraph or of a cell."""
    return marked(text, [Mark(0, len(text), "box", "", "", box), *marks_of(text)])


def join(parts: Iterable[str], separator: str = "") -> str:
    texts: list[str] = []
    marks: list[Mark] = []
    length = 0
    for part in parts:
        if isinstance(part, MarkedText):
            marks += _moved(part.marks, length) if length else part.marks
        texts.append(part)
        length += len(part) + len(separator)
    return marked(separator.join(texts), marks)


def cut(text: str, start: int, end: int | None = None) -> str:
    """`text[start:end]`. A mark that reaches past either end is shortened."""
    end = len(text) if end is None else end
    marks = [
        Mark(max(mark.start, start) - start, min(mark.end, end) - start, *mark[2:])
        for mark in marks_of(text)
        if (mark.start < end and mark.end > start) or start <= mark.start == mark.end <= end
    ]
    return marked(text[start:end], marks)


def stripped(text: str) -> str:
    """`text.strip()`. A note that stood in the white space is kept."""
    words, start = text.strip(), len(text) - len(text.lstrip())
    if len(words) == len(text):
        return text

    def moved(place: int) -> int:
        return min(max(place - start, 0), len(words))

    return marked(words, [Mark(moved(m.start), moved(m.end), *m[2:]) for m in marks_of(text)])


def rewritten(text: str, change: Callable[[str], str]) -> str:
    """`change(text)`, for a small change such as tidying. Of its marks, the boxes are kept."""
    new = change(text)
    if not isinstance(text, MarkedText):
        return new
    boxes = [mark for mark in text.marks if mark.box]
    if new == text or not boxes:
        return marked(new, boxes)
    moved, end = [], 0
    for mark in boxes:
        words = change(text[mark.start : mark.end])
        start = max(new.find(words, end, end + len(words) + _LONGEST_REWRITE), end)
        end = min(start + len(words), len(new))
        if end > start:
            moved.append(Mark(start, end, *mark[2:]))
    return marked(new, moved)


def _moved(marks: Sequence[Mark], by: int) -> list[Mark]:
    return [
        Mark(start + by, end + by, kind, target, label, box)
        for start, end, kind, target, label, box in marks
    ]
