"""CPU time and peak memory of the text readers, on large and on awkward input, at two sizes.

    python -m benchmarks.markup [--kilobytes N] [CASE...]

Each input is read in a process of its own, which may take 2 GB. `longest wait` is the most CPU
time between two looks at the flag that stops reading.
"""

import argparse
import resource
import subprocess
import sys
import time
from threading import Event

from documents.reading import read_document
from models.errors import UnreadableError

SENTENCE = "The tide rose by 12 feet at the quay. "
SHARED = "<meta property='og:type' content='article'>"
# By file name: what opens the input, what is repeated, and what then is repeated as often.
CASES = {
    "prose.html": ("", f"<h2>Tides</h2><p>{SENTENCE}<a href='a'>See</a> <b>more</b>.</p>", ""),
    "article.html": (SHARED, f"<div><p>{SENTENCE * 3}</p></div>", ""),
    "table.html": ("<table>", "<tr><td>Sales<td>$<td>(1,204<td>)", ""),
    "spans.html": ("<table>", "<tr><td rowspan=9999 colspan=9999>a<td>b", ""),
    "unclosed.html": ("", "<div>Entry", "</b>"),
    "links.html": ("<p>", "<a href='#a'>word</a> ", ""),
    "hidden.html": ("", "<div hidden><p>a<p>b<p>c</div><p>Seen.", ""),
    "terms.html": ("", "<dl><dt>a<dd>b</dl><dl><dt id=a>a<dd>b</dl>", ""),
    "listing.html": ("<pre>a", "<div></div>", ""),
    "prose.md": ("", f"## Tides\n\n{SENTENCE}[See](a) **more**.\n\n", ""),
    "table.md": ("| a | b |\n|-|-|\n", "| 12 | 345 |\n", ""),
    "marked-table.md": ("| a | b |\n|-|-|\n", "| *12* | `345` |\n", ""),
    "list.md": ("", "1. An item\n", ""),
    "nested.md": ("", "> - ", "a"),
    "brackets.md": ("", "[a](*b _<c ", ""),
    "pipes.md": ("", "a|", "\n|a"),
    "blank.md": ("a", "\n ", ""),
    "indented.txt": ("", " " * 400 + "a" * 90 + "\n\n", ""),
    "lines.txt": ("", f"{SENTENCE}\n", ""),
    "one-line.txt": ("", SENTENCE, ""),
    "prose.rst": ("", f"Tides\n-----\n\n{SENTENCE}``a`` *b*::\n\n  c\n\n", ""),
    "marks.rst": ("", "*a `b <:c", ""),
    "records.jsonl": ("", '{"port": "Vik", "tide": {"feet": 12}}\n', ""),
    "nested.json": ("", '{"a":', "}"),
    "code.py": ("", "def rise(feet):\n    return feet + 12\n\n", ""),
}


class WatchedStop(Event):
    def __init__(self) -> None:
        super().__init__()
        self.last, self.longest = time.process_time(), 0.0

    def is_set(self) -> bool:
        now = time.process_time()
        self.last, self.longest = now, max(self.longest, now - self.last)
        return False


def read_once(name: str, size: int) -> str:
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    opening, first, second = CASES[name]
    times = size // len(first + second)
    data = (opening + first * times + second * times).encode()
    began, stop, outcome = time.process_time(), WatchedStop(), ""
    try:
        read_document(data, f"file:///{name}", stop=stop)
    except UnreadableError as error:
        outcome = f" ({error})"
    stop.is_set()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{stop.last - began:.2f} s, {peak} MB, longest wait {stop.longest:.2f} s{outcome}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--kilobytes", type=int, default=500, help="the smaller size")
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for case in arguments.cases:
        if arguments.once:
            print(read_once(case, arguments.kilobytes * 1000))
            continue
        command = [sys.executable, "-m", "benchmarks.markup", case, "--once", "--kilobytes"]
        sizes = arguments.kilobytes, 10 * arguments.kilobytes
        runs = (subprocess.run([*command, str(n)], capture_output=True, text=True) for n in sizes)
        print(f"{case}: {' | '.join(run.stdout.strip() or 'killed' for run in runs)}", flush=True)
