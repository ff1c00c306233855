"""A program in a process of its own, forked from one that has done the slow imports.

It serves tests that signal or kill a process. A test of what is imported needs a new interpreter.
"""

import multiprocessing
import os
import runpy
import signal
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

_ROOT = Path(__file__).parents[2]
_PRELOADED = [  # one that needs a missing extra is passed over
    __name__,
    "frontends.cli.dispatch",
    "genai_prices.data",
    "langchain_openai",
    "langgraph.checkpoint.postgres",
    "langgraph.checkpoint.sqlite",
    "openai.resources.chat",
    "runs.execution",
    "runs.stored",
    "runs.worker",
    "trafilatura",
]


class Forked:
    """Like `Popen` of `python -m MODULE ARGUMENTS`. Leaving its `with` block kills it."""

    def __init__(self, *arguments, module="main", variables=None):
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(_PRELOADED)
        with patch.dict(os.environ, PYTHONPATH=str(_ROOT)):
            forkserver.ensure_running()
        self._folder = tempfile.TemporaryDirectory()
        self._streams = Path(self._folder.name)
        environment = dict(os.environ if variables is None else variables)
        self._process = forks.Process(
            target=_run, args=(module, [*map(str, arguments)], environment, self._streams)
        )
        self._process.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.wait()
        self._folder.cleanup()

    @property
    def out(self):
        return (self._streams / "1").read_text("utf-8")

    @property
    def err(self):
        return (self._streams / "2").read_text("utf-8")

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds=120):
        self._process.join(seconds)
        assert self.poll() is not None, f"still running after {seconds} s"
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self._process.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(module, arguments, environment, streams):
    for descriptor in (1, 2):
        os.dup2(os.open(streams / str(descriptor), os.O_WRONLY | os.O_CREAT), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)
