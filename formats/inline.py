"""Text from pages and models, made safe to show."""

import json
import re
from typing import Literal, NamedTuple
from urllib.parse import quote

from pydantic import BaseModel

Style = Literal[
    "text", "bold", "italic", "code", "link", "citation", "note", "mark", "unjudged", "accepted"
]

# What follows the number in a citation such as [1, pp. 52, F-4].
PAGE_WORD = r"(?:[^\W\d]{1,4}\.|pages?|slides?|Folie|dia|diapositiv[ae]|слайд|[^\x00-\u05ff]{1,5})"
PAGE_NAME = r"\w(?:[\w.–-]{0,10}\w)?"
PAGES = rf", ?{PAGE_WORD} ?(?P<pages>{PAGE_NAME}(?:, ?{PAGE_NAME}){{0,12}})"

# Controls, bidirectional overrides, invisible tags, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
    "\U000e0000-\U000e007f]"
)
_TERMINAL_CODE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_FILLER = r"\s*`^\u00ad\u200b-\u200f\u2060\ufeff"
_MARKER = re.compile(rf"[\[［【]([{_FILLER}]*\d[\d,;–\-{_FILLER}]*(?:{PAGES})?)[\]］】]")
_INDEXED_NAME = re.compile(r"[A-Za-z][._][A-Za-z_]+$")
_MARKUP = re.compile(
    r"(?<!`)`(?P<code>[^`]+)`(?!`)"
    r"|(?<![\w*])\*\*(?P<bold>[^\s*](?:[^*]*[^\s*])?)\*\*(?![\w*])"
    r"|(?<![\w*])\*(?P<italic>[^\s*](?:[^*]*[^\s*])?)\*(?![\w*])",
    re.ASCII,
)
_OPENABLE = re.compile(r"https?://(\[[\da-f:.]+\]|(?=[^/\\]))", re.IGNORECASE)
_BREAKS_A_LINK = re.compile(r"""[\s<>"`\\|{}\[\]]""")


class Span(NamedTuple):
    """A stretch of text in one style. `target` is a link's address or a citation's numbers."""

    text: str
    style: Style = "text"
    target: str = ""

    @property
    def first_source(self) -> str:
        """To whose entry a citation leads."""
        return self.target.partition(" ")[0]


def plain(text: str) -> str:
    """Without control characters or terminal codes. Tabs and line breaks stay."""
    return _UNSAFE.sub("", _LINE_BREAK.sub("\n", _TERMINAL_CODE.sub("", text)))


def plain_line(text: str) -> str:
    return re.sub(r"[ \t\n]+", " ", plain(text)).strip()


def literal(text: str) -> str:
    """One line in which nothing passes for a citation of ours: a page's own [3] becomes ⟦3⟧."""
    return _MARKER.sub(_in_double_brackets, plain_line(text))


def is_index(marker: re.Match[str]) -> bool:
    """Whether a bracketed number is a subscript, as in lists[0] and sys.argv[1]."""
    lead = marker.string[max(0, marker.start() - 40) : marker.start()]
    return marker[0] == "[0]" or (marker[0][0] == "[" and bool(_INDEXED_NAME.search(lead)))


def _in_double_brackets(marker: re.Match[str]) -> str:
    return marker[0] if is_index(marker) else f"⟦{marker[1]}⟧"


def styled(text: str) -> list[Span]:
    """A sentence with its `code`, **bold** and *italics*. All other markup is text."""
    return _spans(plain_line(text), "text")


def _spans(text: str, style: Style) -> list[Span]:
    in_code = {  # where brackets are a subscript or a list
        position
        for match in _MARKUP.finditer(text)
        if match["code"] and any(map(str.isalpha, match["code"]))
        for position in range(*match.span("code"))
    }
    text = _MARKER.sub(
        lambda each: each[0] if each.start() in in_code else _in_double_brackets(each), text
    )
    spans, done = [], 0
    for match in _MARKUP.finditer(text):
        spans.append(Span(text[done : match.start()], style))
        if match["code"]:
            spans.append(Span(match["code"], "code"))
        else:
            spans += _spans(match["bold"] or match["italic"], "bold" if match["bold"] else "italic")
        done = match.end()
    return [span for span in (*spans, Span(text[done:], style)) if span.text]


def safe_address(url: str) -> str:
    """The address as a link may hold it, or "" unless it is a web page."""
    url = plain_line(url)
    start = _OPENABLE.match(url)
    if not start:
        return ""
    return start[0] + _BREAKS_A_LINK.sub(lambda char: quote(char[0]), url[start.end() :])


def link(url: str) -> Span:
    address = safe_address(url)
    return Span(address, "link", address) if address else Span(literal(url))


def to_json(data: BaseModel) -> str:
    """Nothing is dropped, but whatever could drive a terminal is written as an escape."""
    text = json.dumps(data.model_dump(mode="json"), ensure_ascii=False, indent=2)
    return _UNSAFE.sub(lambda char: json.dumps(char[0])[1:-1], text) + "\n"
