"""Runs a program in a fresh process and an empty folder, and measures it."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.servers.variables import without_services

PROJECT = Path(__file__).parents[2]
OUR_COMMAND = [sys.executable, str(PROJECT / "main.py")]
MIB = 2**20

# A child's peak memory starts at its parent's, so the parent must be small.
_LAUNCHER = """
import json, os, signal, sys, time
started = time.monotonic()
child = os.posix_spawn(sys.argv[3], sys.argv[3:], os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.alarm(int(sys.argv[2]))
_, status, used = os.wait4(child, 0)
figures = [os.waitstatus_to_exitcode(status), started, time.monotonic()]
figures += [used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]
with open(sys.argv[1], "w") as file:
    json.dump(figures, file)
"""


@dataclass
class Finished:
    output: str
    errors: str
    code: int
    started: float
    ended: float
    cpu_seconds: float
    peak_mib: float

    @property
    def seconds(self):
        return self.ended - self.started

    def checked(self):
        if self.code:
            raise SystemExit(f"A measured program ended with code {self.code}:\n{self.errors}")
        return self


def measure(command, variables=None, *, patience=600):
    """The program is killed after `patience` seconds. Memory is counted as Linux does."""
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "figures.json")
        environment = without_services(os.environ) | {"RESEARCH_HOME": f"{folder}/home"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, figures, str(patience), *command],
            env=environment | (variables or {}),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise SystemExit(f"Could not start {command[0]}:\n{done.stderr}")
        return Finished(done.stdout, done.stderr, *json.loads(figures.read_text("utf-8")))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
