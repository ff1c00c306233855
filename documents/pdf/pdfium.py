"""Opens files with PDFium, and calls it safely."""

import ctypes
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from documents.corruption import ENCRYPTED
from models.errors import UnreadableError

# PDFium must never run in two threads at once, even on different files. So every object of its
# is closed under this lock, and none is left to the garbage collector.
PDFIUM_LOCK = threading.RLock()

Pointer = object
pointer: Callable[[int | None], Pointer] = ctypes.c_void_p.from_param


def open_pdf(data: bytes) -> Any:
    from pypdfium2 import PdfDocument, PdfiumError, raw  # type: ignore[import-untyped]

    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError(ENCRYPTED) from error
        raise


@cache
def bare_function(name: str) -> Any:
    """A function that is called for each word or shape. It gives a pointer as a number.

    Its arguments are not converted, which halves its cost, so a pointer must never be passed as
    a number: give `pointer(number)`, an array, or the result of `slots`.
    It keeps the GIL: beside a busy thread, winning that back would take 5 ms for every call.
    """
    from pypdfium2 import raw

    function = getattr(raw, name)
    result = ctypes.c_void_p if hasattr(function.restype, "contents") else function.restype
    bare: Any = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None
    return bare


def pointer_to(owner: Any) -> Pointer:
    """That of a page or a text layer of pypdfium2."""
    return pointer(ctypes.cast(owner.raw, ctypes.c_void_p).value)


def slots(array: Any) -> list[Pointer]:
    """A pointer to each item, for a function to write its results to."""
    step = ctypes.sizeof(array) // len(array)
    return [ctypes.byref(array, step * index) for index in range(len(array))]


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """A point of the file, for text that is turned anticlockwise by so many quarters."""
    return ((y, x), (-x, y), (-y, -x))[turns - 1] if turns else (x, -y)


def upright_box(edges: Sequence[float], turns: int) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, from any two opposite corners."""
    x0, y0 = upright(edges[0], edges[1], turns)
    x1, y1 = upright(edges[2], edges[3], turns)
    if x0 > x1:
        x0, x1 = x1, x0
    return (x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0)
