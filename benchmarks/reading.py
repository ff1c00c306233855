"""How much of the wanted text is read from files and pages, and how much of the unwanted.

    python -m benchmarks.reading FOLDER...

Each folder holds the files and an expected.json that lists, for each `file`, the snippets
`must_contain` and `must_not_contain`, and for a web page its `url`.
"""

import argparse
import json
import unicodedata
from pathlib import Path

from documents.reading import read_document
from models.errors import UnreadableError


def normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def text_of(path: Path, url: str) -> str:
    """All that a search can match: the title, and each passage with its sheet and heading."""
    try:
        document = read_document(path.read_bytes(), url)
    except UnreadableError as error:
        print(f"  {path.name}: {error}")
        return ""
    parts, heading = [document.source.title], ""
    for passage in document.passages:
        label = f"{passage.place or ''} {passage.heading}"
        parts += [label] * (label != heading) + [passage.text]
        heading = label
    return normalised(" ".join(parts))


def measure(folder: Path) -> None:
    found: dict[str, list[bool]] = {"must_contain": [], "must_not_contain": []}
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        path = folder / case["file"]
        text = text_of(path, case.get("url") or path.resolve().as_uri())
        for kind, results in found.items():
            for snippet in case[kind]:
                results.append(normalised(snippet) in text)
                if results[-1] != (kind == "must_contain"):
                    print(f"  {path.name}: {kind} {snippet!r}")
    for kind, results in found.items():
        print(f"{folder.name}: read {sum(results)} of {len(results)} {kind} snippets")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for folder in parser.parse_args().folders:
        measure(folder)
