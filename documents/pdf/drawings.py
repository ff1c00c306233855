"""What is drawn on a page besides its text: rules and pictures."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from typing import Any

from documents.pdf.pdfium import Pointer, bare_function, pointer, pointer_to, slots, upright_box
from documents.pdf.spans import Rule, Rules

_TEXT, _PATH, _IMAGE, _FORM = 1, 2, 3, 5
_LINE_TO = 0
_DEEPEST_FORM = 4
_MOST_SHAPES = 20_000  # more are a map or a chart
_THICKEST_RULE = 3.5
_NEAR = 2.0

# PDFium writes its results here. Only the thread that holds its lock uses them.
_FLOATS, _MODES = (ctypes.c_float * 6)(), (ctypes.c_int * 2)()
_FOUR_FLOATS, _TWO_MODES = slots(_FLOATS)[:4], slots(_MODES)

_Matrix = Sequence[float]
_Piece = tuple[float, float, float]  # as a Rule, but quicker to make
_Corners = tuple[float, float, float, float]


def rules_of(page: Any, turns: int) -> Rules:
    horizontal, vertical = [], []
    for count, (shape, matrices) in enumerate(_objects(pointer_to(page), _PATH)):
        if count > _MOST_SHAPES:
            return Rules()
        for corners in _strokes(pointer(shape)):
            left, top, right, bottom = upright_box(_placed(corners, matrices), turns)
            width, height = right - left, bottom - top
            if height <= min(width, _THICKEST_RULE):
                horizontal.append(((top + bottom) / 2, left, right))
            elif width <= _THICKEST_RULE:
                vertical.append(((left + right) / 2, top, bottom))
    return Rules(_joined(horizontal), _joined(vertical))


def picture_share(page: Any) -> float:
    """How much of the page its pictures cover."""
    area = 0.0
    for picture, matrices in _objects(pointer_to(page), _IMAGE):
        x0, y0, x1, y1 = _placed(_bounds(pointer(picture)), matrices)
        area += abs((x1 - x0) * (y1 - y0))
    return area / float(page.get_width() * page.get_height() or 1)


def text_objects(page: Any) -> Iterator[tuple[int, _Corners]]:
    """In the order in which they are drawn, each with its bounds."""
    for piece, matrices in _objects(pointer_to(page), _TEXT):
        yield piece, _placed(_bounds(pointer(piece)), matrices)


def _objects(
    holder: Pointer, kind: int, matrices: tuple[_Matrix, ...] = ()
) -> Iterator[tuple[int, tuple[_Matrix, ...]]]:
    """Each with the matrices of the forms that it is in, innermost first."""
    owner = "FPDFFormObj" if matrices else "FPDFPage"
    count = bare_function(f"{owner}_CountObjects")(holder)
    object_at = bare_function(f"{owner}_GetObject")
    # Some programs make an object of every letter, so all are looked at without a loop of ours.
    objects = map(pointer, map(object_at, repeat(holder), range(count)))
    kinds = list(map(bare_function("FPDFPageObj_GetType"), objects))
    for at in compress(range(count), map({kind, _FORM}.__contains__, kinds)):
        if kinds[at] == kind:
            yield object_at(holder, at), matrices
        elif len(matrices) < _DEEPEST_FORM:
            form = pointer(object_at(holder, at))
            yield from _objects(form, kind, (_matrix(form), *matrices))


def _strokes(shape: Pointer) -> Iterator[_Corners]:
    """The straight strokes of a shape, or the bounds of each part of one that is only filled."""
    bare_function("FPDFPath_GetDrawMode")(shape, *_TWO_MODES)
    is_filled, is_stroked = _MODES[:]
    count = bare_function("FPDFPath_CountSegments")(shape)
    if not is_stroked and count <= 5:
        if is_filled:
            yield _bounds(shape)
        return
    matrices = (_matrix(shape),)
    parts: list[list[tuple[float, float]]] = []
    for index in range(min(count, _MOST_SHAPES)):
        segment = pointer(bare_function("FPDFPath_GetPathSegment")(shape, index))
        bare_function("FPDFPathSegment_GetPoint")(segment, _FOUR_FLOATS[0], _FOUR_FLOATS[1])
        point = _FLOATS[0], _FLOATS[1]
        if parts and bare_function("FPDFPathSegment_GetType")(segment) == _LINE_TO:
            if is_stroked:
                yield _placed((*parts[-1][-1], *point), matrices)
            parts[-1].append(point)
        else:
            parts.append([point])
    for part in parts:
        if not is_stroked and len(part) > 3:
            xs, ys = zip(*part, strict=True)
            yield _placed((min(xs), min(ys), max(xs), max(ys)), matrices)


def _bounds(handle: Pointer) -> Any:
    found = bare_function("FPDFPageObj_GetBounds")(handle, *_FOUR_FLOATS)
    return _FLOATS[:4] if found else (0, 0, 0, 0)


def _matrix(handle: Pointer) -> _Matrix:
    bare_function("FPDFPageObj_GetMatrix")(handle, _FLOATS)
    return _FLOATS[:]


def _placed(corners: _Corners, matrices: tuple[_Matrix, ...]) -> _Corners:
    x0, y0, x1, y1 = corners
    for a, b, c, d, e, f in matrices:
        x0, y0 = a * x0 + c * y0 + e, b * x0 + d * y0 + f
        x1, y1 = a * x1 + c * y1 + e, b * x1 + d * y1 + f
    return x0, y0, x1, y1


def _joined(pieces: list[_Piece]) -> list[Rule]:
    """Many programs draw a rule in pieces, one for each cell, and some draw it double."""
    levels: dict[float, list[tuple[float, float]]] = defaultdict(list)
    level = -math.inf
    for at, start, end in sorted(pieces):
        if at - level > _NEAR:
            level = at
        levels[level].append((start, end))
    rules = []
    for level, stretches in levels.items():
        first, last = min(stretches)
        for start, end in sorted(stretches):
            if start > last + _NEAR:
                rules.append(Rule(level, first, last))
                first = start
            if end > last:
                last = end
        rules.append(Rule(level, first, last))
    return [rule for rule in rules if rule.end - rule.start > 2 * _NEAR]
