"""Seconds and peak memory to make a folder of PDFs searchable, for us and for paper-qa.

    unshare -n python -m benchmarks.paper_qa PEER_PYTHON FOLDER

PEER_PYTHON is the interpreter of an environment that has paper-qa. It uses its default reader and
its own keyword embedding. What it would ask of a model or of the web is switched off.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.simulation.process import MIB, PROJECT, print_table

PEER = """
import asyncio, importlib.util, os, pathlib, sys
litellm = pathlib.Path(importlib.util.find_spec("litellm").origin).parent
os.environ["TIKTOKEN_CACHE_DIR"] = str(litellm / "litellm_core_utils" / "tokenizers")
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
from paperqa import Docs, Settings

async def main():
    docs = Docs()
    settings = Settings(embedding="sparse", parsing={"use_doc_details": False, "multimodal": False})
    files = sorted(pathlib.Path(sys.argv[1]).glob("*.pdf"))
    for file in files:
        try:
            await docs.aadd(file, citation=file.name, docname=file.stem, settings=settings)
        except Exception as error:
            print("paper-qa left out", file.name, repr(error), file=sys.stderr)
    assert await docs.retrieve_texts("revenue", k=5, settings=settings)

asyncio.run(main())
"""


def resident_bytes(process):
    """Of the process and all below it."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [child for each in lists for child in each.read_text().split()]
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, children))
    return 0


def measure(command):
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"RESEARCH_HOME": folder, "PQA_HOME": folder}
        started, peak = time.monotonic(), 0
        with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                peak = max(peak, resident_bytes(run.pid))
                time.sleep(0.1)
    if run.returncode:
        raise SystemExit(f"{command[0]} ended with code {run.returncode}.")
    return time.monotonic() - started, peak / MIB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", type=lambda name: Path(name).absolute())
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    arguments = parser.parse_args()
    question = [PROJECT / "main.py", "revenue", "--docs", arguments.folder, "--model", "none"]
    ours = measure([sys.executable, *question])
    theirs = measure([arguments.peer_python, "-c", PEER, arguments.folder])
    rows = [
        [figure, f"{a:,.0f}", f"{b:,.0f}", f"{a / b:.2f}"]
        for figure, a, b in zip(("seconds", "peak MiB"), ours, theirs, strict=True)
    ]
    print_table(["to the first search's answer", "research-graph", "paper-qa", "ratio"], rows)


if __name__ == "__main__":
    main()
