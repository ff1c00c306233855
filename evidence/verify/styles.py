"""Citations that only the list of sources tells from text. Each is rewritten as [n]."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence.markup import ADDRESS
from evidence.verify.bibliography import SourceEntry
from evidence.verify.pieces import LINK, Piece

Entries = Mapping[str, list[SourceEntry]]

_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?\b"
_NAME = r"[^\W\da-z_][\w'’-]{1,40}"
_AUTHORS = rf"(?P<authors>{_NAME}(?:,? (?:{_NAME}|and|&|et al\.?)){{0,8}})"
_NAMED_INSIDE = re.compile(rf"\s*(?:see |e\.g\.,? )?{_AUTHORS},? (?P<year>{_YEAR})(?:[,:].*)?")
_NAMED_BEFORE = re.compile(rf"\b{_AUTHORS} \((?P<year>{_YEAR})(?:, [^()]{{1,20}})?\)")
_ASIDE = re.compile(r" ?\(([^()\ue000]{6,400})\)")

_PLAIN_MARKER = re.compile(r"[\[【]\^?\d|[⁰¹²³⁴-⁹](?<!m[²³])")
_AFTER_A_STOP = r"(?:(?<=[^\W\d]{2}\.)|(?<=[%)\"”]\.)|(?<=\b(?:19|20)\d\d\.))"
_BARE_NUMBER = re.compile(
    rf"{_AFTER_A_STOP}(?P<raised>\d{{1,3}})(?= [^a-z\d]|\s*$)"
    r"|(?<=\w) (?P<before_comma>\d\d?)(?=[,;] [a-z])"
    r"| \((?P<listed>\d{1,3}(?:(?:, ?|–)\d{1,3}){0,20})\)(?=[.,;])"
)
_CELL_END = re.compile(r"(?<=[\w%)]) (?P<raised>\d\d?)$")
_FEWEST_BARE_NUMBERS = 2


def with_markers(body: Sequence[Piece], entries: Entries) -> list[Piece]:
    titles = {key: ADDRESS.sub("", at[0].title) for key, at in entries.items() if key.isdecimal()}
    body = [replace(piece, text=_by_author(piece.text, titles)) for piece in body]
    return _by_bare_number(body, entries) if _cites_by_bare_number(body) else body


def _by_author(text: str, titles: Mapping[str, str]) -> str:
    """Both "(Berg & Olsen, 2024, p. 4; Hansen, 2025)" and "Berg and Olsen (2024)"."""

    def marker(cited: re.Match[str] | None) -> str:
        if not cited:
            return ""
        names = "|".join(re.findall(_NAME, cited["authors"])[:2])  # the first may be "As" or "In"
        work = re.compile(rf"(?:{names})\b.*\b{cited['year']}\b")
        return next((f"[{number}]" for number, title in titles.items() if work.match(title)), "")

    def inside(aside: re.Match[str]) -> str:
        markers = "".join(marker(_NAMED_INSIDE.fullmatch(part)) for part in aside[1].split(";"))
        return markers or aside[0]

    def before(cited: re.Match[str]) -> str:
        return cited["authors"] + found if (found := marker(cited)) else cited[0]

    return _NAMED_BEFORE.sub(before, _ASIDE.sub(inside, text))


def _cites_by_bare_number(body: Sequence[Piece]) -> bool:
    """Saved as Markdown or text, raised numbers become plain: "It opened in spring.3 Then"."""
    text = "\n".join(piece.text for piece in body)
    cited = len(_PLAIN_MARKER.findall(text)) + len(LINK.findall(text))
    bare = (found for piece in body for found in _BARE_NUMBER.finditer(piece.text))
    return sum(not found["before_comma"] for found in bare) >= max(_FEWEST_BARE_NUMBERS, cited + 1)


def _by_bare_number(body: Sequence[Piece], entries: Entries) -> list[Piece]:
    def marker(found: re.Match[str]) -> str:
        numbers = found[found.lastgroup or 0]
        return f"[{numbers}]" if set(re.findall(r"\d+", numbers)) <= entries.keys() else found[0]

    def cell(text: str, column: str) -> str:
        names_source = column.strip().casefold().startswith("source") and text.strip() in entries
        return f"[{text.strip()}]" if names_source else _CELL_END.sub(marker, text)

    marked, columns = [], list[str]()
    for piece in body:
        parts = piece.text.split("\t")
        if piece.kind == "header":
            columns = parts
        elif piece.kind == "row":
            parts = list(map(cell, parts, [*columns, *[""] * len(parts)]))
        text = "\t".join(_BARE_NUMBER.sub(marker, part) for part in parts)
        marked.append(replace(piece, text=text))
    return marked
