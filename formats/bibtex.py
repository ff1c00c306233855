"""The cited sources as BibTeX entries, in UTF-8."""

import re
import unicodedata
from urllib.parse import quote

from formats.addresses import FileNames
from formats.inline import plain_line, safe_address
from formats.parts import Wording
from models.evidence import content_id
from models.paper import Paper
from models.report import Reference, Report

_KINDS = {
    "journal": ("article", "journal"),
    "conference": ("inproceedings", "booktitle"),
    "": ("misc", "howpublished"),
}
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
    paper, name = source.paper or Paper(), FileNames(report.sources).of(source.url)
    kind, venue_field = _KINDS[paper.venue_kind if paper.venue else ""]
    bodies = filter(None, map(_escaped, (source.author or "").split(";")))
    # The inner braces keep a title's capitals, and an organisation's name in one piece.
    authors = [*map(_person, paper.authors)] or [f"{{{body}}}" for body in bodies]
    address = safe_address(source.url).replace("^", "%5E")  # TeX reads ^^5c as a backslash
    year = _year(source)
    fields = {
        "title": f"{{{_escaped(source.title or name)}}}",
        "author": " and ".join(authors),
        "year": year,
        "date": source.published if source.published and source.published.year == year else "",
        venue_field: _escaped(paper.venue or ("" if address else name)),
        "volume": _escaped(paper.volume),
        "number": _escaped(paper.issue),
        "pages": re.sub("[-–]+", "--", _escaped(paper.pages)),
        "doi": quote(paper.doi, safe="/:;()<>"),  # styles take it verbatim, as they do an address
        "url": address,
        "urldate": source.read_on or report.account.written_on,
        "note": _escaped(_note(source, Wording(report.language, report.labels))),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{_key(source)},\n{lines}}}\n"


def _person(name: str) -> str:
    """Bare, for BibTeX to find the family name, unless it would take it for several names."""
    escaped = _escaped(name)
    is_plain = escaped.count(",") < 2 and not re.search(r"\band\b|,$", escaped, re.IGNORECASE)
    return escaped if is_plain else f"{{{escaped}}}"


def _year(source: Reference) -> int | None:
    published = source.published.year if source.published else None
    return (source.paper.year if source.paper else None) or published


def _note(source: Reference, words: Wording) -> str:
    if source.query:
        return " ".join([source.query.sql, *source.query.notes])
    return words["retracted"].upper() if source.is_retracted else ""


def _key(source: Reference) -> str:
    """The same in every report, so that their files can be merged."""
    name = unicodedata.normalize("NFKD", source.author or source.title).lower()
    word = re.search(r"[a-z]{4,20}", name.encode("ascii", "ignore").decode())
    year = _year(source) or ""
    return f"{word[0] if word else 'source'}{year}-{content_id(source.url)[:6]}"


def _escaped(text: str) -> str:
    return plain_line(text).translate(_ESCAPES)
