"""Text that is set in columns, taken one column after the other."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from documents.pdf.spans import Line, PdfSpan, reads_right_to_left

_NARROWEST_COLUMN = 9  # in units of the type size
_DEEPEST = 6


def in_columns(lines: list[Line], depth: int = 0) -> Iterator[list[Line]]:
    """Stretches of lines in reading order, none of which has columns of prose side by side."""
    bands = (band for x in _gutters(lines) for band in _bands(lines, x))
    best = max(bands, default=None) if depth < _DEEPEST else None
    if not best:
        yield from [lines] if lines else []
        return
    _, start, end, x = best
    sides = _sides(lines[start:end], x)
    if reads_right_to_left(" ".join(line[0].text for line in sides[0])):
        sides = sides[::-1]
    for part in (lines[:start], *sides, lines[end:]):
        yield from in_columns(part, depth + 1)


def _is_wide(span: PdfSpan) -> bool:
    return span.right - span.left > span.size * _NARROWEST_COLUMN


def _gutters(lines: list[Line]) -> list[float]:
    """Places just outside the edges that several long lines share."""
    wide = [span for line in lines for span in line if _is_wide(span)]
    if len(wide) < 4:
        return []
    room = wide[0].size * _NARROWEST_COLUMN
    first, last = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    edges = Counter(round(span.left) - 2 for span in wide)
    edges.update(round(span.right) + 3 for span in wide)
    inner = [x for x, count in edges.most_common() if count > 1 and first + room < x < last - room]
    return list(inner[:8])


def _bands(lines: list[Line], x: float) -> Iterator[tuple[int, int, int, float]]:
    """The stretches of lines that have prose beside a gutter at `x`, each after its length."""
    start = 0
    for end, line in enumerate([*lines, None]):
        if line is None or any(span.left < x < span.right for span in line):
            if end - start > 2 and _are_columns(*_sides(lines[start:end], x)):
                yield end - start, start, end, x
            start = end + 1


def _sides(lines: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    left = [[span for span in line if span.left < x] for line in lines]
    right = [[span for span in line if span.left >= x] for line in lines]
    return list(filter(None, left)), list(filter(None, right))


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if not left or not right:
        return False
    inner = [[line[-1] for line in left], [line[0] for line in right]]
    flowing = [_flowing(spans) for spans in inner]
    shares = [count / len(spans) for count, spans in zip(flowing, inner, strict=True)]
    if min(flowing) >= 2 and min(shares) >= 0.25:
        return True
    # Prose beside a table or a figure, which is not the last column of a table.
    widths = [
        max(s[-1].right for s in side) - min(s[0].left for s in side) for side in (left, right)
    ]
    return max(flowing) >= 6 and max(shares) >= 0.55 and min(widths) > max(widths) * 0.6


def _flowing(spans: list[PdfSpan]) -> int:
    """How many lines go on with the sentence of a full line above them."""
    wide = sorted(span.right - span.left for span in spans if _is_wide(span))
    full = wide[len(wide) * 3 // 4] * 0.8 if wide else math.inf
    count = 0
    for above, span in pairwise(spans):
        if above.right - above.left >= full and span.y - above.y < span.size * 2.2:
            is_long = span.right - span.left >= full and len(span.words) > 4
            is_open = is_long and above.text[-1:].islower()
            count += span.text[:1].isalpha() and (is_open or not span.text[0].isupper())
    return count
