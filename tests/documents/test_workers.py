import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from documents.workers import NoWorkerError, WorkerPool
from models.errors import UnreadableError
from tests.documents import worker_calls

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def pool():
    with closing(WorkerPool(1)) as pool:
        yield pool


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def busy_worker():
    return int(wait_for(lambda: Path("busy").exists() and Path("busy").read_text()))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False)
    return state.stdout.strip()[:1] not in (b"", b"Z")


def run_program(code, **options):
    Path("program.py").write_text(code)
    environment = {**os.environ, "PYTHONPATH": str(PROJECT)}
    return subprocess.Popen([sys.executable, "program.py"], env=environment, **options)


def test_results_and_errors_come_back_whatever_a_call_prints(pool):
    assert pool.submit(os.write, 1, b"noise").result() == 5
    with pytest.raises(re.error, match="missing"):
        pool.submit(re.compile, "(").result()
    assert pool.submit(os.getpid).result() == pool.submit(os.getpid).result() != os.getpid()


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ((signal.raise_signal, signal.SIGSEGV), r"crashed \(Segmentation fault"),
        ((signal.raise_signal, signal.SIGKILL), "lack of memory"),
        ((os._exit, 3), "exit status 3"),
    ],
)
def test_a_death_costs_one_call(pool, call, reason):
    fatal, following = pool.submit(*call), pool.submit(abs, -2)
    with pytest.raises(UnreadableError, match=reason):
        fatal.result()
    assert following.result() == 2


def test_a_worker_that_died_idle_costs_nothing(pool):
    pid = pool.submit(os.getpid).result()
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert pool.submit(abs, -2).result() == 2


def test_closing_ends_a_call_that_would_never_end(pool):
    pool.submit(worker_calls.hold_the_gil)
    pid = busy_worker()
    pool.close()
    assert not is_running(pid)


def test_a_worker_dies_with_its_killed_parent():
    call = "hold_the_gil" if sys.platform == "linux" else "sleep"
    with run_program(
        "from documents.workers import WorkerPool\n"
        "from tests.documents import worker_calls\n"
        f"WorkerPool(1).submit(worker_calls.{call}).result()"
    ) as parent:
        pid = busy_worker()
        parent.kill()
    wait_for(lambda: not is_running(pid))


def test_a_program_without_a_main_guard_runs_once_even_in_a_daemon_process():
    code = """
import multiprocessing, os
from documents.workers import WorkerPool
print("started", flush=True)
def work():
    print(WorkerPool(1).submit(os.getppid).result() == os.getpid(), flush=True)
    os._exit(0)
daemon = multiprocessing.get_context("fork").Process(target=work, daemon=True)
daemon.start()
daemon.join()
work()
"""
    with run_program(code, stdout=subprocess.PIPE) as program:
        assert program.stdout.read().split() == [b"started", b"True", b"True"]


@pytest.mark.parametrize("executable", ["", "/opt/app/uwsgi", "missing/python"])
def test_without_an_interpreter_the_caller_is_told(monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    with closing(WorkerPool(1)) as pool, pytest.raises(NoWorkerError):
        pool.submit(abs, -2).result()
