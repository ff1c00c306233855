"""The cited sources as BibTeX entries, in UTF-8."""

import re
import unicodedata

from formats.inline import one_line, safe_address
from models.evidence import content_id
from models.report import Reference, Report

# Braces are spelt as commands because BibTeX counts even an escaped one.
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)


def to_bibtex(report: Report) -> str:
    return "\n".join(_entry(source, report) for source in report.sources)


def _entry(source: Reference, report: Report) -> str:
    authors = filter(None, map(_escaped, (source.author or "").split(";")))
    address = safe_address(source.url).replace("^", "%5E")  # TeX reads ^^5c as a backslash
    fields = {
        # The inner braces keep a title's capitals, and an organisation's name in one piece.
        "title": f"{{{_escaped(source.title or source.url)}}}",
        "author": " and ".join(f"{{{author}}}" for author in authors),
        "year": source.published and source.published.year,
        "date": source.published,
        "url": address,
        "howpublished": "" if address else _escaped(source.url),
        "urldate": source.read_on or report.account.written_on,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{_key(source)},\n{lines}}}\n"


def _key(source: Reference) -> str:
    """The same in every report, so that their files can be merged."""
    name = unicodedata.normalize("NFKD", source.author or source.title).lower()
    word = re.search(r"[a-z]{4,20}", name.encode("ascii", "ignore").decode())
    year = source.published.year if source.published else ""
    return f"{word[0] if word else 'source'}{year}-{content_id(source.url)[:6]}"


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)
