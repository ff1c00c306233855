"""How many of a manual's section headings are read, and how much of its navigation is let in.

    python -m benchmarks.headings [--every N] [--show] FOLDER...

The truth comes from the standard library's HTML parser and from what each generator calls its
navigation. A heading is found if a passage stands under it, or it is the title or a passage.
Each page is read as a file, as a fetched page, and as one whose site has added the tags for
sharing that a publisher's pages have.
"""

import argparse
import re
import time
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

from documents.reading import read_document
from models.errors import UnreadableError

NAVIGATION = {
    *("sphinxsidebar", "related", "footer", "mobile-nav", "toctree-wrapper"),  # Sphinx
    *("menu", "searchmenu", "tagline", "fancy_toc"),  # SQLite
    *("navheader", "navfooter", "toc"),  # DocBook, AsciiDoc and Doxygen
    *("navpath", "titlearea", "navbar", "bs-sidebar", "modal"),  # Doxygen and MkDocs
    *("page-header", "path", "quickview", "toplang", "bottomlang"),  # Apache httpd
    *("top-nav", "sub-nav", "nav-panel", "mini-toc", "section-toc"),  # javadoc and Texinfo
}
VOID = {"br", "hr", "img", "input", "link", "meta", "wbr", "col", "area", "base"}
SHARING = b'<meta property="og:type" content="article"></head>'


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


class Truth(HTMLParser):
    """`navigation` has the runs of words that stand nowhere else on the page."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.open: list[tuple[str, str]] = []
        self.headings: list[str] = []
        self.texts: dict[str, list[str]] = {"navigation": [], "text": []}
        self.feed(html)
        text = letters("".join(self.texts["text"]))
        runs = {letters(run) for run in self.texts["navigation"]}
        self.sentences = {run for run in map(letters, self.texts["text"]) if len(run) >= 40}
        self.navigation = {run for run in runs if len(run) >= 8 and run not in text}

    def handle_starttag(self, tag, attrs):
        stated = dict(attrs)
        part = self.open[-1][1] if self.open else "text"
        names = {*(stated.get("class") or "").split(), stated.get("id") if tag == "div" else ""}
        if tag in ("script", "style", "title"):
            part = "code"
        elif tag == "nav" or (tag in ("div", "ul", "p") and names & NAVIGATION):
            part = "navigation"
        elif part == "text" and re.fullmatch("h[1-6]", tag):
            part = "heading"
            self.headings.append("")
        elif tag == "dt":  # the full name of what it defines, which a sidebar lists too
            self.texts["text"].append(stated.get("id") or "")
        if tag not in VOID:
            self.open.append((tag, part))

    def handle_endtag(self, tag):
        is_heading = re.fullmatch("h[1-6]", tag)
        for at in reversed(range(len(self.open))):
            if self.open[at][0] == tag or (is_heading and re.fullmatch("h[1-6]", self.open[at][0])):
                del self.open[at:]
                break

    def handle_data(self, data):
        part = self.open[-1][1] if self.open else "text"
        if part == "heading":
            self.headings[-1] += data
        if part != "code":
            self.texts["navigation" if part == "navigation" else "text"].append(data)


def measure(folder: Path, every: int, show: bool) -> None:
    totals: dict[str, Counter] = {"file": Counter(), "fetched": Counter(), "shared": Counter()}
    for path in sorted(folder.resolve().rglob("*.html"))[::every]:
        data = path.read_bytes()
        truth = Truth(data.decode(errors="replace"))
        address = f"https://manual.example/{path.name}"
        inputs = {
            "file": (data, path.as_uri()),
            "fetched": (data, address),
            "shared": (data.replace(b"</head>", SHARING, 1), address),
        }
        for way, (content, url) in inputs.items():
            began = time.process_time()
            try:
                document = read_document(content, url)
                passages, title = document.passages, document.source.title
            except UnreadableError:
                passages, title = [], ""
            totals[way].update(pages=1, seconds=time.process_time() - began)
            read = {letters(part) for p in passages for part in (*p.heading.split(" > "), p.text)}
            read.add(letters(title))
            wanted = [each for each in map(letters, truth.headings) if each]
            missed = [heading for heading in wanted if heading not in read]
            text = "\n".join(letters(line) for p in passages for line in p.text.split("\n"))
            let_in = [run for run in truth.navigation if run in text or run in read]
            totals[way].update(wanted=len(wanted), found=len(wanted) - len(missed))
            totals[way].update(runs=len(truth.navigation), let_in=len(let_in))
            whole = letters(title + "".join(p.heading for p in passages) + text)
            lost = [
                run for run in truth.sentences if run[:30] not in whole and run[-30:] not in whole
            ]
            totals[way].update(affected=bool(let_in), lines=len(truth.sentences), lost=len(lost))
            if show and (missed or let_in or lost):
                print(
                    f"  {path.name} ({way}): missed {missed[:3]}, in {let_in[:3]}, lost {lost[:2]}"
                )
    for way, total in totals.items():
        print(
            f"{folder} ({way}): {total['found']} of {total['wanted']} headings "
            f"({total['found'] / max(total['wanted'], 1):.1%}); "
            f"{total['let_in']} of {total['runs']} runs of navigation let in, "
            f"on {total['affected']} of {total['pages']} pages; "
            f"{total['lost']} of {total['lines']} runs of text lost; "
            f"{1000 * total['seconds'] / max(total['pages'], 1):.0f} CPU ms a page"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="read only every Nth page")
    parser.add_argument("--show", action="store_true", help="list what was missed or let in")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        measure(folder, arguments.every, arguments.show)
