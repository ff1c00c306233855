"""What is drawn on a page besides its text: rules and pictures."""

import ctypes
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from documents.pdf.pdfium import address_of, quick, upright_box
from documents.pdf.spans import Rule, Rules

_TEXT, _PATH, _IMAGE, _FORM = 1, 2, 3, 5
_LINE_TO, _MOVE_TO = 0, 2
_DEEPEST_FORM = 4
_MOST_SHAPES = 20_000  # more are a map or a chart
_THICKEST_RULE = 3.5
_NEAR = 2.0

_Matrix = tuple[float, ...]
_Corners = tuple[float, float, float, float]


def rules_of(page: Any, turns: int) -> Rules:
    horizontal, vertical = [], []
    for count, (shape, matrices) in enumerate(_objects(address_of(page.raw), _PATH)):
        if count > _MOST_SHAPES:
            return Rules()
        for corners in _strokes(shape):
            left, top, right, bottom = upright_box(_placed(corners, matrices), turns)
            width, height = right - left, bottom - top
            if height <= min(width, _THICKEST_RULE):
                horizontal.append(Rule((top + bottom) / 2, left, right))
            elif width <= _THICKEST_RULE:
                vertical.append(Rule((left + right) / 2, top, bottom))
    return Rules(_joined(horizontal), _joined(vertical))


def picture_share(page: Any) -> float:
    """How much of the page its pictures cover."""
    area = 0.0
    for picture, matrices in _objects(address_of(page.raw), _IMAGE):
        x0, y0, x1, y1 = _placed(_floats("FPDFPageObj_GetBounds", picture, 4), matrices)
        area += abs((x1 - x0) * (y1 - y0))
    return area / float(page.get_width() * page.get_height() or 1)


def text_objects(page: Any) -> Iterator[tuple[int, _Corners]]:
    """In the order in which they are drawn, each with its bounds."""
    for piece, matrices in _objects(address_of(page.raw), _TEXT):
        yield piece, _placed(_floats("FPDFPageObj_GetBounds", piece, 4), matrices)


def _objects(
    holder: int, kind: int, matrices: tuple[_Matrix, ...] = ()
) -> Iterator[tuple[int, tuple[_Matrix, ...]]]:
    """Each with the matrices of the forms that it is in, innermost first."""
    owner = "FPDFFormObj" if matrices else "FPDFPage"
    count = quick(f"{owner}_CountObjects")(holder)
    objects = list(map(quick(f"{owner}_GetObject"), repeat(holder), range(count)))
    for each, found in zip(objects, map(quick("FPDFPageObj_GetType"), objects), strict=True):
        if found == kind:
            yield each, matrices
        elif found == _FORM and len(matrices) < _DEEPEST_FORM:
            yield from _objects(each, kind, (_matrix(each), *matrices))


def _strokes(shape: int) -> Iterator[_Corners]:
    """The straight strokes of a shape, or the bounds of each part of one that is only filled."""
    modes = (ctypes.c_int * 2)()
    quick("FPDFPath_GetDrawMode")(shape, modes, ctypes.addressof(modes) + 4)
    count = quick("FPDFPath_CountSegments")(shape)
    if not modes[1] and count <= 5:
        if modes[0]:
            yield _floats("FPDFPageObj_GetBounds", shape, 4)
        return
    matrices = (_matrix(shape),)
    parts: list[list[tuple[float, float]]] = []
    for index in range(min(count, _MOST_SHAPES)):
        segment = quick("FPDFPath_GetPathSegment")(shape, index)
        point = _floats("FPDFPathSegment_GetPoint", segment, 2)
        kind = quick("FPDFPathSegment_GetType")(segment)
        if kind == _LINE_TO and parts:
            if modes[1]:
                yield _placed((*parts[-1][-1], point[0], point[1]), matrices)
            parts[-1].append(point)
        else:
            parts.append([point])
    for part in parts:
        if not modes[1] and len(part) > 3:
            xs, ys = zip(*part, strict=True)
            yield _placed((min(xs), min(ys), max(xs), max(ys)), matrices)


def _floats(function: str, handle: int, count: int) -> Any:
    values = (ctypes.c_float * count)()
    start = ctypes.addressof(values)
    quick(function)(handle, *range(start, start + 4 * count, 4))
    return values[:]


def _matrix(handle: int) -> _Matrix:
    values = (ctypes.c_float * 6)()
    quick("FPDFPageObj_GetMatrix")(handle, values)
    return tuple(values)


def _placed(corners: _Corners, matrices: tuple[_Matrix, ...]) -> _Corners:
    x0, y0, x1, y1 = corners
    for a, b, c, d, e, f in matrices:
        x0, y0 = a * x0 + c * y0 + e, b * x0 + d * y0 + f
        x1, y1 = a * x1 + c * y1 + e, b * x1 + d * y1 + f
    return x0, y0, x1, y1


def _joined(rules: list[Rule]) -> list[Rule]:
    """Many programs draw a rule in pieces, one for each cell, and some draw it double."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at <= _NEAR:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    joined: list[Rule] = []
    for level in levels:
        at = level[0].at
        for _, start, end in sorted(level, key=lambda rule: rule.start):
            if joined and joined[-1].at == at and start <= joined[-1].end + _NEAR:
                joined[-1] = Rule(at, joined[-1].start, max(end, joined[-1].end))
            else:
                joined.append(Rule(at, start, end))
    return [rule for rule in joined if rule.end - rule.start > 2 * _NEAR]
