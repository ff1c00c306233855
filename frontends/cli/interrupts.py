"""Ctrl-C and SIGTERM: cancel the work, say how to go on, and leave even if threads are busy."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from frontends.cli.exit_codes import EXIT_INTERRUPTED

GRACE_SECONDS = 1.5  # a stored run survives a kill, so cleaning up is worth only a short wait

_interrupted = threading.Event()
_leaving = threading.Lock()
_last_acts: list[Callable[[], object]] = []


def run_interruptibly(work: Coroutine[None, None, int], farewell: Callable[[], None]) -> int:
    """Return the exit code of `work`. After a signal, call `farewell` and end the process."""
    with asyncio.Runner() as runner, if_interrupted(farewell):
        loop = runner.get_loop()
        task = loop.create_task(work)

        def interrupt(*_: object) -> None:
            if not _interrupted.is_set():
                _interrupted.set()
                loop.call_soon_threadsafe(task.cancel)
                threading.Timer(GRACE_SECONDS, _leave).start()

        with _handling_signals(interrupt):
            try:
                return loop.run_until_complete(task)
            finally:
                if _interrupted.is_set():
                    _leave()


@contextmanager
def if_interrupted(act: Callable[[], object]) -> Iterator[None]:
    """Have `act` called before the process ends, if a signal comes during the block."""
    _last_acts.append(act)
    try:
        yield
    finally:
        if not _interrupted.is_set():
            _last_acts.remove(act)


@contextmanager
def _handling_signals(handler: Callable[..., None]) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


def _leave() -> NoReturn:
    """Skips the usual exit, which would wait for every thread that is still parsing or fetching."""
    with _leaving:
        try:
            for act in reversed(_last_acts):
                act()
        finally:
            os._exit(EXIT_INTERRUPTED)
