"""The citations in a text, whatever their style, and the text as it reads without them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from documents.markdown.reader import REFERENCE
from evidence.conversation import addresses_the_reader
from evidence.markup import ADDRESS
from evidence.verify.bibliography import SourceEntry
from evidence.verify.pieces import LINK, RAISED, linked, unlinked
from formats.inline import PAGES, is_index, plain
from formats.markers import LONGEST_RANGE
from formats.review import ACCEPTANCE_MARK, marks_a_failure

_NUMBERS = r"[1-9]\d{0,2}(?: ?[,;，–-] ?[1-9]\d{0,2}){0,30}"
_ANY_LINK = "\ue000[^\ue002]*\ue002"
_CITATION = re.compile(
    rf"(?P<code>`[^`\n\ue000]+`)|(?P<mark> ?(?:\[⚠[^\[\]]{{0,40}}\]|{ACCEPTANCE_MARK}))"
    rf"| ?\[\? [^\[\]]{{1,40}}\]"
    rf"| ?[(\[（](?:(?i:sources?|see|via):? )?(?P<aside>(?:{_ANY_LINK}[,; ]*){{1,20}})[)\]）]"
    r"| \(\)"  # where an export lost a link
    rf"| ?(?P<link>{_ANY_LINK})"
    rf"| ?\((?i:sources?) (?P<named>{_NUMBERS})\)"
    rf"| ?[\[【]{{1,2}}(?:(?i:source|cite:) )?(?P<label>{_NUMBERS}|\^[^\]\s]{{1,40}})"
    rf"(?:{PAGES})?"
    r"(?:†[^】]{0,40})?[\]】]{1,2}(?:,(?= ?\[))?"
)
_BARE_LABEL = re.compile(
    r"(?!.*(?:[%$€£]|\d[.,]\d{3}|\d\.\d|\d{4}))[\W\d_]*|(?i:source|link|ref)\W*\d*|(?:https?|file)://.*|www\..*"
    r"|[a-z\d.-]+\.(?:com|org|net|gov|edu|int|io|ai|uk|de|eu)"
)
_WITH_PAGES = re.compile(rf"\[(?P<number>[1-9]\d{{0,2}}){PAGES}\]")
_RAISED_DIGITS = re.compile("[⁰¹²³⁴-⁹]+")
_RAISE, _LOWER = (
    str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"),
    str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"),
)
_TAKES_A_POWER = re.compile(r"(?:(?<![\d.,])10|\b(?:[kcm]?m|ft|mi|[a-zA-Z]))$")
ENDS_IN_A_STOP = re.compile(r"(?<!\bal)[.!?。！？][\"'”’)]*$")


@dataclass
class Statement:
    """`inherited` citations were written for more than this one sentence."""

    text: str
    entries: list[SourceEntry] = field(default_factory=list)
    dangling: list[str] = field(default_factory=list)  # cited, but not in the list of sources
    cells: list[str] = field(default_factory=list)
    pages: list[tuple[SourceEntry, str]] = field(default_factory=list)  # as printed
    columns: list[tuple[SourceEntry, int]] = field(default_factory=list)  # the cell that cites each
    inherited: bool = False
    marked: bool = False  # as failing, by the report itself

    @property
    def cites(self) -> bool:
        return bool(self.entries or self.dangling or self.marked)

    def add(self, other: "Statement") -> None:
        self.entries = list(dict.fromkeys(self.entries + other.entries))
        self.dangling = list(dict.fromkeys(self.dangling + other.dangling))
        self.pages = list(dict.fromkeys(self.pages + other.pages))
        self.marked |= other.marked

    def inherit(self, other: "Statement") -> None:
        if not self.cites and other.cites and not addresses_the_reader(self.text):
            self.entries, self.dangling, self.inherited = other.entries, other.dangling, True
            self.pages = other.pages


def statement_with_marks(text: str, marks: Sequence[tuple[int, Statement]]) -> Statement:
    statement = Statement(text)
    for _, mark in marks:
        statement.add(mark)
    return statement


def without_citations(
    text: str, entries: Mapping[str, list[SourceEntry]]
) -> tuple[str, list[tuple[int, Statement]]]:
    """The text as it reads without them, and where each stood."""
    text = _with_all_links(" ".join(plain(text).split()))
    shown, marks, done = "", [], 0
    for found in _CITATION.finditer(text):
        shown, done = shown + text[done : found.start()], found.end()
        mark = Statement("", marked=bool(found["mark"]) and marks_a_failure(found["mark"]))
        if found["code"] or (found["label"] and is_index(found)):
            shown += found[0]
        elif labels := found["label"] or found["named"]:
            mark = _cited_by_labels(labels, entries, found["pages"])
        for target, label in LINK.findall(found["aside"] or found["link"] or ""):
            cited = _cited_by_link(target, label, entries, shown)
            mark.add(cited)
            stands_alone = ENDS_IN_A_STOP.search(shown[-8:]) and _ends_here(text, done)
            if not cited.cites or not (found["aside"] or stands_alone or _is_bare(label)):
                space = " " * found[0].startswith(" ")
                shown += space + (label.translate(_RAISE) if target == RAISED else label)
        if mark.cites:
            marks.append((len(shown), mark))
    return (shown + text[done:]).replace("⟦", "[").replace("⟧", "]"), marks


def _is_bare(label: str) -> bool:
    """Whether a link's words are no part of the sentence."""
    return bool(_BARE_LABEL.fullmatch(label) or _WITH_PAGES.fullmatch(label.strip()))


def _ends_here(text: str, place: int) -> bool:
    return bool(re.match(r"[.,; ]*(?:$|\ue000)| [A-Z]", text[place : place + 8]))


def _with_all_links(text: str) -> str:
    """Bare addresses and raised digits become links like the others."""
    parts = re.split(f"({_ANY_LINK}|`[^`\ue000]+`)", text)
    for place in range(0, len(parts), 2):
        part = _RAISED_DIGITS.sub(lambda n: linked(n[0].translate(_LOWER), RAISED), parts[place])
        parts[place] = ADDRESS.sub(lambda found: linked(found[0], found[0].strip("<>")), part)
    return "".join(parts)


def _cited_by_link(
    target: str, label: str, entries: Mapping[str, list[SourceEntry]], lead: str
) -> Statement:
    numbers = re.fullmatch(rf"\[?({_NUMBERS})\]?", unlinked(label).strip())
    if target == RAISED:
        cited = _cited_by_labels(numbers[1], entries) if numbers else Statement("")
        return Statement("") if _TAKES_A_POWER.search(lead[-8:]) or cited.dangling else cited
    if not target.startswith("#"):
        is_source = target and not target.startswith(("mailto:", "tel:"))
        title = "" if _BARE_LABEL.fullmatch(label) else label
        number = int(numbers[1]) if numbers and numbers[1].isdecimal() else None
        return Statement("", [SourceEntry(title, target, number)] if is_source else [])
    if target.startswith(REFERENCE):
        return _cited_by_labels(target.removeprefix(REFERENCE), entries)
    if paged := _WITH_PAGES.fullmatch(label.strip()):
        return _cited_by_labels(paged["number"], entries, paged["pages"])
    if target in entries and not (numbers and not numbers[1].isdecimal()):
        return Statement("", entries[target])
    return _cited_by_labels(numbers[1], entries) if numbers else Statement("")


def _cited_by_labels(
    labels: str, entries: Mapping[str, list[SourceEntry]], pages: str | None = None
) -> Statement:
    cited = Statement("")
    for label in [labels] if labels.startswith("^") else _expanded(labels):
        known = entries.get(label) or entries.get(label.lstrip("^"))
        cited.add(Statement("", known) if known else Statement("", dangling=[label]))
    cited.pages = [
        (each, page) for each in cited.entries for page in re.findall(r"[^,\s]+", pages or "")
    ]
    return cited


def _expanded(numbers: str) -> Iterator[str]:
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", numbers):
        end = min(max(int(first), int(last or 0)), int(first) + LONGEST_RANGE)
        yield from map(str, range(int(first), end + 1))
