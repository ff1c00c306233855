"""The words in a picture, by RapidOCR, whose models come with its package."""

import os
import threading
from functools import cache
from importlib.util import find_spec
from statistics import fmean, median
from typing import Any

from documents.pdf.spans import Frame, PdfSpan, Word

HOW_TO_INSTALL = 'OCR needs the ocr extra. In a clone, run: pip install ".[ocr]"'
LONGEST_SIDE = 2000  # pixels
_PAGE_POINTS = 800
_SURE = 0.9
_LOCK = threading.Lock()  # one picture may take every core, and takes several hundred MB


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def recognise(picture: Any, number: int) -> tuple[list[PdfSpan], Frame]:
    """`picture` is a Pillow image. Positions are scaled to those of an ordinary page."""
    with _LOCK:
        turns, result = _read_upright(picture)
    scale = _PAGE_POINTS / max(picture.size)
    width, height = picture.size[:: -1 if turns % 2 else 1]
    frame = Frame(number, 0, 0, width * scale, height * scale, turns)
    if not _confidence(result):
        return [], frame
    boxes = (result.boxes * scale).tolist()
    longest = sorted(boxes, key=lambda box: box[0][0] - box[1][0])[: len(boxes) // 10 + 1]
    slope = median((b[1][1] - b[0][1]) / max(b[1][0] - b[0][0], 1) for b in longest)
    usual = median(box[3][1] - box[0][1] for box in boxes)
    spans = []
    for text, ((left, top), (right, _), _, (_, bottom)) in zip(result.txts, boxes, strict=True):
        # A box's height varies with its letters, so only a great difference is one of size.
        size = (bottom - top if bottom - top > usual * 1.5 else usual) * 0.75
        y = (top + bottom) / 2 + size * 0.3 - slope * (left - frame.width / 2)
        if text := text.strip():
            spans.append(PdfSpan(text, left, right, y, size, [Word(text, left, right)]))
    return spans, frame


def _read_upright(picture: Any) -> tuple[int, Any]:
    """The quarters by which the page lay turned clockwise, and what was read on it."""
    results = {0: _engine()(picture)}
    boxes = getattr(results[0], "boxes", None)
    shapes = [] if boxes is None else [b[3][1] - b[0][1] > b[1][0] - b[0][0] for b in boxes]
    if sum(shapes) * 2 > len(shapes):
        results = {turns: _engine()(picture.rotate(90 * turns, expand=True)) for turns in (1, 3)}
    elif _confidence(results[0]) < _SURE:
        results[2] = _engine()(picture.rotate(180))
    return max(results.items(), key=lambda each: _confidence(each[1]))


def _confidence(result: Any) -> float:
    return fmean(result.scores) if getattr(result, "txts", None) else 0.0


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Left to turn each line by itself, it would hide that the whole page is upside down.
    params: dict[str, Any] = {"Global.log_level": "critical", "Global.use_cls": False}
    if os.environ.get("OMP_NUM_THREADS") == "1":  # as in a worker; ONNX Runtime does not look
        params["EngineConfig.onnxruntime.intra_op_num_threads"] = 1
    return RapidOCR(params=params)
