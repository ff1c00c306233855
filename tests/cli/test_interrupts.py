import signal
import subprocess
import sys

import pytest

from tests.cli.conftest import ROOT

BUSY = """
import asyncio, time
from frontends.cli.interrupts import run_interruptibly

def block():
    print("busy", flush=True)
    time.sleep(3600)

async def work():
    {work}

run_interruptibly(work(), lambda: print("farewell", flush=True))
"""


@pytest.mark.parametrize(
    ("work", "number"),
    [("await asyncio.to_thread(block)", signal.SIGTERM), ("block()", signal.SIGINT)],
    ids=["a busy thread", "a blocked loop"],
)
def test_a_signal_ends_the_process_whatever_it_is_doing(work, number):
    command = [sys.executable, "-c", BUSY.format(work=work)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "busy\n"
            process.send_signal(number)
            assert process.wait(60) == 130
            assert process.stdout.read() == "farewell\n"
        finally:
            process.kill()
