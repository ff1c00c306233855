"""One rule for any program's Markdown: is each planted fact cited to the page that states it?"""

import re
from urllib.parse import urlsplit

_ADDRESS = r"https?://[^\s<>()\]]+"
_ENTRY = re.compile(rf"^\[(\d+)\] .*?({_ADDRESS})", re.MULTILINE)
_CITATIONS = re.compile(rf"(?:\[\d+\]|\[[^\[\]]*\]\({_ADDRESS}\))+")


def score(world, report):
    """The facts that are cited correctly, and those that are ever stated without that.

    A statement's citation is the next one in its paragraph: links, or numbers from a list.
    """
    listed = dict(_ENTRY.findall(report))
    right, wrong = set(), set()
    for paragraph in report.splitlines():
        for fact, end in world.mentions(paragraph):
            found = _CITATIONS.search(paragraph, end)
            cited = found[0] if found else ""
            numbered = [listed.get(number, "") for number in re.findall(r"\[(\d+)\]", cited)]
            paths = [urlsplit(url).path for url in numbered + re.findall(_ADDRESS, cited)]
            (right if fact.path in paths else wrong).add(fact)
    return right, wrong


def length(report):
    """In words, without the citations and the list of sources."""
    prose = re.split(r"^## (?:Sources|References)$", report, flags=re.MULTILINE)[0]
    return len(re.findall(r"\S*\w\S*", _CITATIONS.sub("", prose)))
