"""A `research worker` in a process of its own."""

import os
import subprocess
from contextlib import contextmanager

from benchmarks.simulation.process import OUR_COMMAND
from tests.servers.variables import without_services


@contextmanager
def worker_process(log, concurrency, variables):
    """It has a home of its own beside its log, as if on another machine."""
    command = [*OUR_COMMAND, "worker", "--concurrency", str(concurrency)]
    environment = without_services(os.environ) | variables | {"RESEARCH_HOME": log.stem}
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stderr=file, env=environment, cwd=log.parent) as process,
    ):
        try:
            yield process
        finally:
            process.kill()
