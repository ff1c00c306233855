"""Worker processes, so that parsing uses every core, can be ended at once, and may crash.

They are plain subprocesses. Those of `multiprocessing` would run the user's program again, or
be forked from a process with threads, and a daemon process could not start them.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock, local
from typing import Any, TypeVar

from models.errors import UnreadableError

T = TypeVar("T")

_PROGRAM = Path(__file__).with_name("worker_main.py")
_IMPORT_ROOT = str(Path(__file__).parents[__name__.count(".")])
# There is a worker for each core, so the libraries of OCR must not each take them all.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_BROKEN_PIPE = (OSError, EOFError, pickle.UnpicklingError)


class NoWorkerError(Exception):
    """No worker can be started, as in a frozen program. The caller can do the work itself."""


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool:
    """Starts up to `size` processes as calls need them. Any thread may use and close it."""

    def __init__(self, size: int) -> None:
        # Each thread has its own worker, since Linux ends that with the thread that started it.
        self._threads = ThreadPoolExecutor(size, "worker")
        self._own = local()
        self._workers: set[_Worker] = set()
        self._may_start = _runs_under_python()
        self._lock = Lock()

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Call a module's function. If its worker dies, the call raises UnreadableError."""
        return self._threads.submit(self._call, partial(function, *arguments), [])

    async def call(self, work: "partial[T]") -> T:
        """Like `submit`, but cancelling it kills the worker that makes the call."""
        busy: list[_Worker] = []
        try:
            return await asyncio.wrap_future(self._threads.submit(self._call, work, busy))
        finally:
            with self._lock:
                for worker in busy:
                    worker.process.kill()

    def close(self) -> None:
        """Kill the workers, also in the middle of a call."""
        with self._lock:
            self._may_start = False
            for worker in self._workers:
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._workers:
            self._workers.pop().end()

    def _call(self, work: "partial[T]", busy: list["_Worker"]) -> T:
        worker: _Worker | None = getattr(self._own, "worker", None)
        if worker is None or worker.process.poll() is not None:
            worker = self._own.worker = self._start(work.func.__module__)
        result: T
        busy.append(worker)
        try:
            result, error = worker.ask(pickle.dumps(work))
        except _BROKEN_PIPE:
            raise UnreadableError(_cause_of_death(worker.end())) from None
        finally:
            with self._lock:
                busy.clear()
        if error:
            raise error
        return result

    def _start(self, module: str) -> "_Worker":
        try:
            with self._lock:
                if not self._may_start:
                    raise NoWorkerError
                worker = _Worker()
                self._workers.add(worker)
            worker.ask(
                (sys.path if _IMPORT_ROOT in sys.path else [_IMPORT_ROOT, *sys.path], module)
            )
        except _BROKEN_PIPE as error:
            self._may_start = False
            raise NoWorkerError from error
        return worker


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", _PROGRAM],  # without -P, our html/ would hide Python's
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD,
            # Away from the terminal, so that it is the parent which decides what Ctrl-C means.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, message: object) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def end(self) -> int:
        """Its exit status. One that is dying already keeps its own."""
        with suppress(OSError), self.process:  # closes the pipes, and waits
            self.process.kill()
        return self.process.wait()


def _runs_under_python() -> bool:
    """In a frozen or embedding program, `sys.executable` would start that program again."""
    name = Path(sys.executable or "").name.lower()
    return name.startswith(("python", "pypy")) and not getattr(sys, "frozen", False)


def _cause_of_death(status: int) -> str:
    if sys.platform != "win32" and status == -signal.SIGKILL:
        return "its reader was killed, most likely for lack of memory; split the file"
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its reader crashed ({cause}); the file may be damaged"
