"""What tests have worker processes do."""

import os
import re
import signal
import time
from pathlib import Path


def hold_the_gil():
    Path("busy").write_text(str(os.getpid()))
    re.match(r"(a+)+b", "a" * 99)


def sleep():
    Path("busy").write_text(str(os.getpid()))
    time.sleep(600)


def read_or_fail(version, options):
    from retrieval.file_rows import read_rows_in_worker

    if version.path.stem == "fatal":
        signal.raise_signal(signal.SIGKILL)
    if version.path.stem == "endless":
        hold_the_gil()
    return read_rows_in_worker(version, options)


def ocr_threads():
    import cv2
    from PIL import Image

    from documents.pdf.ocr import _engine

    _engine()(Image.new("RGB", (64, 64)))  # a model is loaded when it is first used
    options = _engine().text_det.session.session.get_session_options()
    return options.intra_op_num_threads, cv2.getNumThreads()
