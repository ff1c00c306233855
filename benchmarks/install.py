"""The size of a default install, in a fresh environment. It needs uv and a package index.

python -m benchmarks.install [PEER_PYTHON]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.simulation.process import MIB, PROJECT, print_table

MOST_PACKAGES, MOST_MIB = 90, 240
_WHERE = "import sysconfig; print(sysconfig.get_path('purelib'))"


def size_of(python):
    """Packages, and MiB of files without bytecode."""
    folder = Path(subprocess.check_output([python, "-c", _WHERE], encoding="utf-8").strip())
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return len(list(folder.glob("*.dist-info"))), sum(path.stat().st_size for path in files) / MIB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", nargs="?", help="an environment with only gpt-researcher")
    peer = parser.parse_args().peer_python
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "bin", "python")
        subprocess.run(["uv", "venv", "-q", "-p", sys.executable, folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "-p", python, PROJECT], check=True)
        sizes = {"research-graph": size_of(python), "target": (MOST_PACKAGES, MOST_MIB)}
    if peer:
        sizes["gpt-researcher"] = size_of(peer)
    rows = [[name, packages, f"{mib:,.1f}"] for name, (packages, mib) in sizes.items()]
    print_table(["default install", "packages", "MiB without bytecode"], rows)


if __name__ == "__main__":
    main()
