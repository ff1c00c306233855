"""Ctrl-C and SIGTERM: cancel the work, say how to go on, and exit even if threads are busy."""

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
_exiting = threading.Lock()
_exit_callbacks: list[Callable[[], object]] = []


def run_interruptibly(work: Coroutine[None, None, int], before_exit: Callable[[], None]) -> int:
    """Return the exit code of `work`. After a signal, call `before_exit` and end the process."""
    with asyncio.Runner() as runner, if_interrupted(before_exit):
        loop = runner.get_loop()
        task = loop.create_task(work)

        def interrupt(*_: object) -> None:
            if not _interrupted.is_set():
                _interrupted.set()
                loop.call_soon_threadsafe(task.cancel)
                threading.Timer(GRACE_SECONDS, _exit_now).start()

        with _handling_signals(interrupt):
            try:
                return loop.run_until_complete(task)
            finally:
                if _interrupted.is_set():
                    _exit_now()


@contextmanager
def if_interrupted(callback: Callable[[], object]) -> Iterator[None]:
    """Have `callback` called before the process ends, if a signal comes during the block."""
    _exit_callbacks.append(callback)
    try:
        yield
    finally:
        if not _interrupted.is_set():
            _exit_callbacks.remove(callback)


@contextmanager
def _handling_signals(handler: Callable[..., None]) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


def _exit_now() -> NoReturn:
    """Skips the usual exit, which would wait for every thread that is still parsing or fetching."""
    with _exiting:
        try:
            for callback in reversed(_exit_callbacks):
                callback()
        finally:
            os._exit(EXIT_INTERRUPTED)
