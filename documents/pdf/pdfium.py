"""Opens files with PDFium, and calls it safely."""

import ctypes
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from models.errors import UnreadableError

# PDFium must never run in two threads at once, even on different files. So every object of its
# is closed under this lock, and none is left to the garbage collector.
PDFIUM_LOCK = threading.RLock()


def open_pdf(data: bytes) -> Any:
    from pypdfium2 import PdfDocument, PdfiumError, raw  # type: ignore[import-untyped]

    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("encrypted; save a copy with no password") from error
        raise


@cache
def quick(name: str) -> Any:
    """A function that is called for each word or shape. It takes and gives pointers as numbers.

    It keeps the GIL: beside a busy thread, winning that back would take 5 ms for every call.
    """
    from pypdfium2 import raw

    function = getattr(raw, name)
    result, *arguments = (
        ctypes.c_void_p if hasattr(kind, "contents") else kind
        for kind in (function.restype, *function.argtypes)
    )
    return ctypes.PYFUNCTYPE(result, *arguments)(address_of(function))


def address_of(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """A point of the file, for text that is turned anticlockwise by so many quarters."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def upright_box(edges: Sequence[float], turns: int) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, from any two opposite corners."""
    (x0, y0), (x1, y1) = upright(edges[0], edges[1], turns), upright(edges[2], edges[3], turns)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
