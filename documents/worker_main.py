"""The program of a worker process: it makes the calls that arrive on its standard input.

It is run as a file, and imports nothing of ours until its parent has told it where from.
"""

import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

_PR_SET_PDEATHSIG = 1


def main() -> None:
    requests, replies = _take_over(0, "rb"), _take_over(1, "wb")
    _end_before_the_parent()
    sys.path[:], module = pickle.load(requests)
    calls: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_receive, args=(requests, calls), daemon=True).start()
    import_module(module)
    _send(replies, None)
    while True:
        _send(replies, _outcome(calls.get()))


def _take_over(descriptor: int, mode: str) -> Any:
    """A standard stream for us alone, so that a parser which prints cannot garble a reply."""
    stream = os.fdopen(os.dup(descriptor), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return stream


def _end_before_the_parent() -> None:
    """Linux can end us even while a parser holds the GIL, and picks us when memory runs out."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")


def _receive(requests: BinaryIO, calls: "SimpleQueue[bytes]") -> None:
    """The pipe closes when the parent ends, however it ends."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(1)


def _outcome(call: bytes) -> tuple[object, Exception | None]:
    try:
        return pickle.loads(call)(), None
    except Exception as error:
        error.add_note(traceback.format_exc())
        return None, error


def _send(replies: BinaryIO, message: object) -> None:
    pickle.dump(message, replies)
    replies.flush()


if __name__ == "__main__":
    main()
