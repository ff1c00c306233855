"""The words of Word's paragraphs, with tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from documents.marks import as_note
from documents.office.equations import equation_text
from documents.office.package import RELATION_ID, Package, children, integer, local_name
from documents.office.spans import (
    DELETED,
    HIDDEN,
    MOST_SPANS_IN_A_SUBJECT,
    STRUCK,
    OfficeSpan,
    in_font,
)
from documents.office.word_styles import VALUE, Properties, W, WordStyles, is_on, properties

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LINK_FIELD = re.compile(r'HYPERLINK +(\\l +)?"([^"]+)"')
_SMALLEST_SHIFT = 4  # half points; less only evens out a line
_LONGEST_SHIFTED = 4  # characters
_MOST_OPEN_RANGES = 20  # of fields, or of comments


@dataclass
class References:
    """What the text that still stands refers to."""

    notes: dict[str, None] = field(default_factory=dict)
    comments: dict[str, list[str]] = field(default_factory=dict)  # the words that each is on


@dataclass
class _Field:
    instruction: list[str] = field(default_factory=list)
    link: str | None = None  # None until the field's result begins


class WordText:
    """Reads one part's paragraphs in order, since a field or a comment can run over several."""

    def __init__(
        self, package: Package, part: str, styles: WordStyles, references: References
    ) -> None:
        self._package, self._part, self._styles = package, part, styles
        self._references = references
        self._fields: list[_Field] = []
        self._commented: dict[str, list[str]] = {}
        self._drawings: list[Element] = []
        self._comments_here: list[str] = []

    def read(self, paragraph: Element, style: str) -> tuple[list[OfficeSpan], list[Element]]:
        """A paragraph's text, and the drawings that are anchored in it."""
        self._drawings, self._comments_here = [], []
        spans = []
        for span in self._spans(paragraph, style, ""):
            spans.append(span)
            for words in self._commented.values():
                if len(words) < MOST_SPANS_IN_A_SUBJECT:
                    words.append(span.text)
        for words in self._commented.values():
            words.append(" ")
        if self._comments_here:  # those that were put at a point are on the whole paragraph
            whole = [span.text for span in spans[:MOST_SPANS_IN_A_SUBJECT]]
            for name in self._comments_here:
                if not any(self._references.comments.get(name, ())):
                    self._references.comments[name] = whole
        # An instruction that is never ended must not swallow the rest of the document.
        self._fields = [each for each in self._fields if each.link is not None]
        return spans, self._drawings

    def mark_comment(self, mark: Element) -> None:
        name = mark.get(f"{W}id", "")
        if local_name(mark) == "commentRangeEnd":
            self._commented.pop(name, None)
        elif len(self._commented) < _MOST_OPEN_RANGES:
            self._commented[name] = self._references.comments[name] = []

    def _spans(self, parent: Element, style: str, link: str) -> Iterator[OfficeSpan]:
        for element in children(parent):
            match local_name(element):
                case "r":
                    yield from self._run(element, style, link)
                case "oMath" | "oMathPara":
                    yield OfficeSpan(equation_text(element))
                case "del" | "moveFrom" as name:
                    if name == "del" and len(element):
                        self._package.leave_out(DELETED)
                case "commentRangeStart" | "commentRangeEnd":
                    self.mark_comment(element)
                case "hyperlink":
                    address = self._package.target(self._part, element.get(RELATION_ID))
                    anchor = element.get(f"{W}anchor")
                    target = f"{address}#{anchor}" if anchor else address
                    yield from self._spans(element, style, target)
                case "fldSimple":
                    yield from self._spans(element, style, _link_in(element.get(f"{W}instr", "")))
                case name if not name.endswith("Pr") and not is_prompt(element):
                    yield from self._spans(element, style, link)

    def _run(self, run: Element, style: str, link: str) -> Iterator[OfficeSpan]:
        self._package.check_stop()
        look = self._styles.run(run.find(f"{W}rPr"), style)
        unseen = why_unseen(look)
        script = look.get("vertAlign", "").replace("baseline", "") or _shift_of(run, look)
        for element in children(run):
            name, text = local_name(element), ""
            if name == "t":
                text = in_font(element.text or "", look.get("font", ""))
            elif name in ("fldChar", "instrText"):
                text = self._follow_field(element)
            elif name == "sym":
                code = int(element.get(f"{W}char", "20")[-4:], 16)
                text = in_font(chr(code), element.get(f"{W}font", ""))
            elif name in _CHARACTERS:
                text = _CHARACTERS[name]
            elif name == "ruby":  # its phonetic guide would split the word
                text = "".join(t.text or "" for t in element.iterfind(f"{W}rubyBase//{W}t"))
            elif name in ("drawing", "pict", "object") and unseen != HIDDEN:
                self._drawings.append(element)
            elif name == "commentReference":
                self._comments_here.append(element.get(f"{W}id", ""))
            elif name in ("footnoteReference", "endnoteReference") and not unseen:
                note = name.removesuffix("Reference") + element.get(f"{W}id", "")
                self._references.notes[note] = None
                yield OfficeSpan(as_note("", f"#{note}"))
            if unseen and text.strip():
                self._package.leave_out(unseen)
            elif text and (name == "fldChar" or all(f.link is not None for f in self._fields)):
                fields_link = next((each.link for each in self._fields if each.link), "")
                yield OfficeSpan(text, script, link or fields_link)

    def _follow_field(self, element: Element) -> str:
        """A form's tick box or list has no result, so its value is returned."""
        kind = element.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields = [*self._fields[-_MOST_OPEN_RANGES:], _Field()]
            return _form_value(element)
        if self._fields and kind == "end":
            self._fields.pop()
        elif self._fields and kind == "separate":
            self._fields[-1].link = _link_in("".join(self._fields[-1].instruction))
        elif self._fields:
            self._fields[-1].instruction.append(element.text or "")
        elif element.text:  # some programs write neither a beginning nor a separator
            self._fields.append(_Field(link=_link_in(element.text)))
        return ""


def why_unseen(look: Properties) -> str:
    if is_on(look, "vanish"):
        return HIDDEN
    return STRUCK if is_on(look, "strike") or is_on(look, "dstrike") else ""


def is_prompt(element: Element) -> bool:
    """Whether it is a form's empty field, which shows words such as "Click to enter a date"."""
    return element.tag == f"{W}sdt" and is_on(
        properties(element.find(f"{W}sdtPr")), "showingPlcHdr"
    )


def _form_value(start: Element) -> str:
    if (box := start.find(f"{W}ffData/{W}checkBox")) is not None:
        state = properties(box)
        return "☒" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    if (choices := start.find(f"{W}ffData/{W}ddList")) is not None:
        entries = choices.iterfind(f"{W}listEntry")
        by_place = {str(at): each.get(VALUE, "") for at, each in enumerate(entries)}
        return by_place.get(properties(choices).get("result", "0"), "")
    return ""


def _link_in(instruction: str) -> str:
    found = _LINK_FIELD.search(instruction)
    return f"{'#' if found[1] else ''}{found[2]}" if found else ""


def _shift_of(run: Element, look: Properties) -> str:
    """Typesetters, and programs that convert PDFs, raise an exponent by moving it."""
    shift = integer(look.get("position"), 0)
    text = "".join(each.text or "" for each in run.iterfind(f"{W}t")) if shift else ""
    if abs(shift) < _SMALLEST_SHIFT or len(text) > _LONGEST_SHIFTED:
        return ""
    before = run.getprevious()
    if before is None or properties(before.find(f"{W}rPr")).get("position") == look["position"]:
        return ""  # its line is moved as a whole
    return "superscript" if shift > 0 else "subscript"
