"""`runs`, `export` and `delete` on a disk that is really full. It mounts one, so it needs root:

unshare -m python -m benchmarks.full_disk
"""

import os
import random
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from benchmarks.simulation.process import MIB, OUR_COMMAND


def research(home, *arguments):
    variables = os.environ | {"RESEARCH_HOME": str(home)}
    return subprocess.run(
        [*OUR_COMMAND, *map(str, arguments)], env=variables, capture_output=True, text=True
    )


def ask(home, folder, seed):
    """Of a file whose words don't compress, so that the run is far larger than the reserve."""
    noise = random.Random(seed).randbytes
    lines = (" ".join(noise(30).hex() for _ in range(10)) for _ in range(12_000))
    file = folder / f"{seed}.txt"
    file.write_text("\n\n".join(["The mooring fee is 18 crowns.", *lines]))
    options = ["--docs", file, "--model", "none", "-o", folder / "report.md"]
    return research(home, "What is the mooring fee?", *options)


def fill(disk, leaving=0):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while shutil.disk_usage(disk).free > leaving:
            filler.write(bytes(4096))


def make_room(disk, folder):
    home = disk / "home"
    fill(disk)
    listed = research(home, "runs")
    assert listed.returncode == 0, listed.stderr
    oldest = listed.stdout.splitlines()[-1].split()[0]
    for command in (["export", oldest, "-o", folder / "again.zip"], ["delete", oldest]):
        fill(disk)
        done = research(home, *command)
        assert done.returncode == 0, done.stderr
    return f"all three work, and {shutil.disk_usage(disk).free / MIB:.1f} MiB are free again"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, disk = Path(scratch), Path(scratch, "disk")
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "none", disk], check=True)
        try:
            for seed in range(3):
                assert ask(disk / "home", folder, seed).returncode == 0
            print("Filled by another program:", make_room(disk, folder))
            (disk / "filler").unlink()
            fill(disk, leaving=MIB // 8)
            stopped = ask(disk / "home", folder, 2)
            assert stopped.returncode == 1 and "disk" in stopped.stderr, stopped.stderr
            print("Filled by a run:", make_room(disk, folder))
        finally:
            subprocess.run(["umount", disk], check=True)


if __name__ == "__main__":
    main()
