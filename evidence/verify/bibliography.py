"""Separates a report's text from its list of sources, its notes and its closing account."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from urllib.parse import quote

from documents.formats import EXTENSIONS
from evidence.conversation import addresses_the_reader
from evidence.markup import ADDRESS
from evidence.verify.pieces import LINK, RAISED, Piece, unlinked
from formats.inline import PAGES
from formats.labels import every_label
from formats.review import opens_changes, tells_a_change
from formats.source_list import BEFORE_ADDRESS
from sources.tables.results import is_result

_LIST_NAME = (
    r"(?:(?:list of|key|main|primary|cited|selected|data|further|additional|useful) )?"
    r"(?:sources?|references?|citations|bibliography|works cited|(?:foot|end)?notes)"
    r"(?: list| cited| used| consulted)?"
    r"|(?:further|additional|recommended|suggested) reading|(?:useful|related) links"
    r"|literatur(?:verzeichnis)?|quellen(?:angaben|verzeichnis)?|einzelnachweise|références"
    r"|bibliographie|referencias|fuentes|bibliograf[ií]a|referências|参考文献|参考资料|литература"
)
_TITLES = re.compile(
    rf"(?:[\divx]+\.? )?(?:{_LIST_NAME})"
    rf"(?:(?: (?:and|und|et|y|e|и) | ?[&/,(] ?)(?:{_LIST_NAME}|\w+)){{0,2}}"
)
_LONGEST_TITLE = 200
_MOST_NOTES = 6  # with the title
_BRACKETED = re.compile(r"\s*[\[【](\^[^\]\s]{1,40}|\d{1,4})[\]】][:.]?")
_NUMBERED = re.compile(r"\s*\(?(\d{1,3})(?:[.):]\s|\s)")
_ENTRY_LINE = re.compile(r"\n(?=\s*(?:\ue000[^\ue001]*\ue001)?(?:\[\^?\w+\]|\d{1,3}[.)\ue002]))")
_MARKER = re.compile(rf"(?<=\S) ?\[(?P<number>\d{{1,3}})(?:{PAGES})?\]")
_COUNT_NOTE = re.compile(r"(?:[^:：]{1,80}[:：] ?\d+ / \d+\s*){1,2}")
_DOI = re.compile(r"\bdoi: ?(10\.\d{4,9}/\S*[^\s.,;])", re.IGNORECASE)
_NAME_END = re.compile(r"\.\w{1,8}(?=$| \()")
_FILE = re.compile(r"[^\s`\"'(),;]{1,250}\.(?:pdf|docx|pptx|xlsx|csv|html?|md|rst|txt)\b", re.I)


@dataclass(frozen=True)
class SourceEntry:
    """A source as the report names it. A book may have no address."""

    title: str
    address: str = ""
    number: int | None = None


@dataclass
class Bibliography:
    """`entries` are by number, by `^note` and by `#anchor`."""

    body: list[Piece] = field(default_factory=list)
    entries: dict[str, list[SourceEntry]] = field(default_factory=dict)

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "Bibliography":
        found = cls()
        notes = (*every_label("brief"), *every_label("cut_short"), *every_label("partly_failed"))
        links = [link for piece in pieces for link in LINK.findall(piece.text)]
        pointed_at = {RAISED + label if target == RAISED else target for target, label in links}
        cited_numbers = {
            each["number"] for piece in pieces for each in _MARKER.finditer(piece.text)
        }
        listed = False
        for heading, section in _sections(_without_changes(pieces)):
            known = len(found.entries)
            if is_account := _is_account(heading, section, after_sources=listed):
                section = [each for each in section if _MARKER.search(unlinked(each.text))]
            is_list = heading is not None and (
                _names_sources(heading) or _holds_only_entries(section, cited_numbers)
            )
            lines = [line for piece in section for line in _entry_lines(piece, is_list)]
            kept = [
                piece
                for place, piece in enumerate(lines, 1)
                if not found._take(piece, place if is_list else None, pointed_at)
                and not " ".join(unlinked(piece.text).split()).startswith(notes)
                and not (not found.body and _COUNT_NOTE.fullmatch(piece.text))
            ]
            listed = len(found.entries) > known
            if heading and (kept or not (listed or is_list or is_account)):
                found.body.append(heading)
            found.body += kept
        return found

    def _take(self, piece: Piece, place: int | None, pointed_at: set[str]) -> bool:
        """Record the piece if it is an entry. It has a `place` if it stands under "Sources"."""
        text = unlinked(piece.text).replace("\t", " ")
        addresses = _addresses(piece.text)
        anchors = [f"#{name}" for name in piece.anchors if f"#{name}" in pointed_at]
        opening = LINK.match(piece.text)
        is_note = opening is not None and (
            opening[1] == RAISED or bool(anchors and opening[2].isdecimal())  # which leads back
        )
        if is_note and opening:
            text = f"{opening[2]} {unlinked(piece.text[opening.end() :])}"
            addresses = _addresses(piece.text[opening.end() :])
        elif addresses and piece.kind == "paragraph" and (level := _NUMBERED.match(text)):
            is_note = RAISED + level[1] in pointed_at  # at the foot of a page, and not raised
        bracketed = _BRACKETED.match(text)
        label = bracketed or (_NUMBERED.match(text) if place or is_note else None)
        cites = label and (_MARKER.search(text, label.end()) or not text[label.end() :].strip())
        if cites and not addresses:
            return False
        is_target = piece.kind == "bullet" and anchors and addresses
        is_listed = place and (addresses or not _MARKER.search(text))
        if not (label or is_target or is_listed):
            return False
        name = label[1] if label else str(piece.number or place or "")
        title = " ".join(text[label.end() if label else 0 :].split())
        number = int(name.lstrip("^")) if re.fullmatch(r"\^?0*[1-9]\d{0,3}", name) else None
        entries = [SourceEntry(title, address, number) for address in addresses or [""]]
        for key in (name.lstrip("0"), *anchors):
            # A number that is written out wins over one that was only counted.
            if label or key not in self.entries:
                self.entries[key] = entries
        return True


def is_our_brief(pieces: Sequence[Piece]) -> bool:
    notes = tuple(every_label("brief"))
    return any(piece.text.strip().startswith(notes) for piece in pieces[:3])


def _without_changes(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A refreshed report of ours opens with what it used to say, which it does not claim."""
    texts = [" ".join(unlinked(piece.text[:_LONGEST_TITLE]).split()) for piece in pieces]
    for start, text in enumerate(texts[:_MOST_NOTES]):
        if opens_changes(text):
            lines = takewhile(tells_a_change, texts[start + 1 :])
            return [*pieces[:start], *pieces[start + 1 + len([*lines]) :]]
    return pieces


def _sections(pieces: Sequence[Piece]) -> Iterator[tuple[Piece | None, list[Piece]]]:
    heading, section = None, list[Piece]()
    for piece in pieces:
        first, _, rest = piece.text.strip().partition("\n")
        as_heading = Piece("heading", first, level=2)
        opens = piece.kind == "paragraph" and (
            _names_sources(as_heading) or _is_account(as_heading, [])
        )
        if opens or piece.kind == "heading":
            if heading and _names_sources(heading) and not opens and piece.level > heading.level:
                continue
            yield heading, section
            heading = as_heading if opens else piece
            section = [replace(piece, text=rest)] if opens and rest else []
        else:
            section.append(piece)
    yield heading, section


def _title(heading: Piece) -> str:
    """Without the emoji and punctuation around it."""
    words = " ".join(unlinked(heading.text)[:_LONGEST_TITLE].split())
    return re.sub(r"^[\W_]+|[\W_]+$", "", words).casefold()


def _names_sources(heading: Piece) -> bool:
    title = _title(heading)
    return bool(_TITLES.fullmatch(title)) or title in map(str.casefold, every_label("sources"))


def _holds_only_entries(section: Sequence[Piece], cited_numbers: set[str]) -> bool:
    """Under any heading: bare links, or addresses under the numbers that the text cites."""
    items = [piece for piece in section if not addresses_the_reader(piece.text)]
    if not items or not all(each.kind == "bullet" and _addresses(each.text) for each in items):
        return False
    if any(str(each.number) in cited_numbers for each in items):
        return not any(_MARKER.search(each.text) for each in items)
    return len(items) > 1 and all(LINK.fullmatch(each.text.strip()) for each in items)


def _is_account(
    heading: Piece | None, section: Sequence[Piece], *, after_sources: bool = False
) -> bool:
    """Ours, by its title or, in a language we have no wording for, by its place and its date."""
    if heading and _title(heading) in map(str.casefold, every_label("account")):
        return True
    dated = (re.fullmatch(r".{1,30}[:：] ?\d{4}-\d\d-\d\d", each.text.strip()) for each in section)
    return after_sources and any(dated)


def _entry_lines(piece: Piece, is_list: bool) -> list[Piece]:
    """Entries are often typed one to a line, with no blank line between them."""
    is_note = piece.text.startswith(f"\ue000{RAISED}") or _BRACKETED.match(unlinked(piece.text))
    if not is_list and not is_note:
        return [piece]
    first, *others = _ENTRY_LINE.split(piece.text)
    return [replace(piece, text=first), *(Piece("paragraph", line) for line in others)]


def _named_file(text: str) -> list[str]:
    """As we list a user's file: after the title and a dash, or first if it has no title."""
    entry = " ".join(text.split())
    label = _BRACKETED.match(entry)
    rest = entry[label.end() :] if label else ""
    as_addresses = (f"file:{part}" for part in rest.split(BEFORE_ADDRESS))
    if result := next(filter(is_result, as_addresses), None):  # its query follows it
        return [result]
    _, dash, last = rest.rpartition(BEFORE_ADDRESS)
    for found in _NAME_END.finditer(last):
        name = last[: found.end()].strip()
        is_last = found.end() == len(last)
        if found[0].lower() in EXTENSIONS and (is_last or not dash) and not ADDRESS.search(name):
            return [re.sub("[%#:]", lambda sign: quote(sign[0]), name)]
    return []


def _addresses(text: str) -> list[str]:
    """Links first, since the words of one may be an address cut short or broken over lines."""
    targets = (link[1] for link in LINK.finditer(text) if link[1][:1] not in ("#", RAISED, ""))
    shown = unlinked(text)
    found = (
        list(dict.fromkeys(targets))
        or _named_file(shown)
        or [address.strip("<>") for address in ADDRESS.findall(shown)]
        or [f"https://doi.org/{doi}" for doi in _DOI.findall(shown)]
        or _FILE.findall(shown)
    )
    return found[:3]
