"""Small files that each show one kind of fault, through the command line with no model.

    python -m benchmarks.awkward FOLDER [CASE...]

Each folder in FOLDER holds the files and a case.json. The brief for its `question` must hold every
`must_quote` and no `must_not_quote`, outside its title and its account. `must_warn` must stand in
the report or the log. Where there is an `or_warn`, that warning alone is right too.
"""

import argparse
import io
import json
import os
import re
import shutil
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from formats.parts import Wording
from research_graph import main


def run(folder: Path, case: dict[str, Any]) -> tuple[str, str]:
    """The body of the brief, and everything that was printed."""
    out, log = io.StringIO(), io.StringIO()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(folder, "files", ignore=shutil.ignore_patterns("case.json"))
        os.environ["RESEARCH_HOME"] = str(Path(scratch, "home"))
        docs = str(Path("files", case.get("docs", "")))
        with redirect_stdout(out), redirect_stderr(log):
            main([case["question"], "--docs", docs, "--model", "none", "--json"])
    result = json.loads(out.getvalue())
    report = result["report"]
    account = Wording(result["document"]["language"])["account"] if result["document"] else ""
    body = report.partition("\n")[2].partition(f"## {account}")[0]
    return re.sub(r"\\(?=\W)", "", body), report + log.getvalue()


def faults(folder: Path) -> list[str]:
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    body, printed = run(folder, case)
    if "or_warn" in case and case["or_warn"] in printed:
        return []
    return [
        *(f"lacks {text!r}" for text in case["must_quote"] if text not in body),
        *(f"quotes {text!r}" for text in case["must_not_quote"] if text in body),
        *(["gives no warning"] if case.get("must_warn", "") not in printed else []),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*")
    args = parser.parse_args()
    root = args.folder.resolve()
    names = args.cases or sorted(path.name for path in root.iterdir())
    wrong = {name: found for name in names if (found := faults(root / name))}
    for name, found in wrong.items():
        print(f"  {name}: {'; '.join(found)}")
    print(f"{len(names) - len(wrong)} of {len(names)} right")
