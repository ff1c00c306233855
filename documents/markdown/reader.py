"""Markdown's blocks, by way of the HTML that it is shown as."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import chain, islice

import pyromark
from lxml.etree import _Element as Element

from documents.blocks import (
    Content,
    ContentBlock,
    Footnote,
    Heading,
    Paragraph,
    Table,
    stated_date,
)
from documents.figure_tables import items_of, ragged_table, typeset_table
from documents.html.element_filter import ElementFilter
from documents.html.tree import parse_html
from documents.html.visibility import HIDDEN, STRUCK, Visibility
from documents.html.walker import Walk
from documents.markdown.front_matter import split_front_matter
from documents.markdown.sections import PipeTable, stretches_and_tables
from documents.raw_file import RawFile
from text.cleaning import unwrap_lines

REFERENCE = "#listed-source-"  # and a number: in a report, the target of [label][1]

_TAG = re.compile(r"</?([A-Za-z][\w-]*+)[^<>]*+>")
_NEED_NO_END = {"br", "hr", "img", "source", "input", "p", "li", "tr", "td", "th"}
_MADE_BY_MARKDOWN = {
    *("a", "blockquote", "code", "del", "em", "ol", "pre", "strong", "table", "tbody", "thead"),
    *("ul", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_INLINE_MARKUP = re.compile(r"[*_`\[<&\\~]")
_LONE_TILDE = re.compile("(?<![~\\\\])~(?!~)")
_TILDE_STAND_IN = "\ue003"
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,200})\]: *\S.{0,2000}$", re.MULTILINE)
_LABEL = re.compile(r"\[([^\[\]\n]{1,200})\]")
_NOTE_DEFINITION = re.compile(r"^ {0,3}\[(\^[^\]\s]{1,40})\]:", re.MULTILINE)
_ENTRY_DEFINITION = re.compile(r"^ {0,3}\[(\d{1,4}|\^[^\]\s]{1,40})\]:", re.MULTILINE)
_NUMBERED_LINK = re.compile(r"(?<![\]\\])\[([^\[\]\d^][^\[\]]{0,300})\]\[(\d{1,4})\]")
_NOTE = re.compile(r"\[\^([^\]\s]{1,40})\] +")
_NUMBERED_PART = re.compile(r"(\S+) (?:\d+|[IVX]+|[A-Z])\b")
_ROWS_AT_A_TIME = 500
_BLOCKS_BEFORE_TITLE = 50
_LONGEST_WRAPPED_LINE = 200
_LONGEST_TYPESET_TABLE = 200_000  # characters; a longer one is data, and is read row by row


def read_markdown(file: RawFile) -> Content:
    return markdown_content(file.text(), is_report=file.is_report, check_stop=file.check_stop)


def markdown_content(
    text: str,
    *,
    loose: bool = False,
    is_report: bool = False,
    check_stop: Callable[[], None] = lambda: None,
) -> Content:
    """`loose` is for text that may be plain, where a line break can end a paragraph."""
    fields, text = split_front_matter(text.replace("\0", "").encode(errors="ignore").decode())
    reader = _MarkdownReader(text, loose, is_report, check_stop)
    blocks = reader.blocks()
    first = list(islice(blocks, _BLOCKS_BEFORE_TITLE))
    known = {name.lower(): value for name, value in fields.items()}
    headlines = [b.text for b in first if isinstance(b, Heading) and b.level == 1]
    title = known.get("title") or _title_among(headlines)
    stated = [Paragraph(f"{name}: {value}") for name, value in fields.items() if value]
    head: list[ContentBlock] = [] if is_report or not stated else [*stated, Heading("")]
    published = stated_date(known.get("date", ""))
    return Content(
        chain(head, first, blocks), title, known.get("author"), published, unread=reader.unread
    )


def _title_among(headlines: list[str]) -> str:
    """The first, unless it opens a series, as "Part 1" does, and so names only its own part."""
    series = [found and found[1] for found in map(_NUMBERED_PART.match, headlines)]
    return "" if not headlines or (series[0] and series[0] in series[1:]) else headlines[0]


class _MarkdownReader:
    def __init__(
        self, text: str, loose: bool, is_report: bool, check_stop: Callable[[], None]
    ) -> None:
        # Left as link definitions, "[1]: address" would turn "[1][2]" into one link.
        text = (_ENTRY_DEFINITION if is_report else _NOTE_DEFINITION).sub(r"\n\\[\1\\] ", text)
        self._text = _NUMBERED_LINK.sub(rf"[\1]({REFERENCE}\2)", text) if is_report else text
        self._loose, self._is_report, self._check_stop = loose, is_report, check_stop
        self._links = {
            found[1].casefold(): found[0]
            for found in _LINK_DEFINITION.finditer(text)
            if not pyromark.html(found[0])  # or it is text that only looks like one
        }
        self._closed_tags = {tag.lower() for tag in re.findall(r"</([\w-]+)>", text)}
        self._unseen: set[str] = set()
        self.unread: list[str] = []

    def blocks(self) -> Iterator[ContentBlock]:
        for section in stretches_and_tables(self._text, self._check_stop):
            if isinstance(section, PipeTable):
                yield from self._table(section)
            elif section.strip():
                walk, page = self._rendered(section)
                for block in walk.blocks(page):
                    if isinstance(block, Paragraph) and not self._is_report:
                        yield from self._paragraphs(block)
                    else:
                        yield block
        self.unread += sorted(self._unseen & {STRUCK, HIDDEN})

    def _rendered(self, text: str) -> tuple[Walk, Element]:
        page = parse_html(f"<body>{self._html(text)}", self._check_stop)
        elements = ElementFilter(Visibility(page), unseen=self._unseen)
        return Walk(elements, self._check_stop, self._is_report), page

    def _html(self, text: str) -> str:
        if self._loose:  # what is indented there is seldom code
            text = re.sub(r"(?m)(?<=\n\n)[ \t]{4,}+(?=[A-Z])|\A[ \t]+", "", text)
        if self._links:
            labels = dict.fromkeys(map(str.casefold, _LABEL.findall(text)))
            text = "\n".join([*filter(None, map(self._links.get, labels)), "", text])
        options = pyromark.Options
        html = pyromark.html(
            _LONE_TILDE.sub(_TILDE_STAND_IN, text),  # "~5 to 10~" strikes nothing out
            options=options.ENABLE_TABLES | options.ENABLE_STRIKETHROUGH,
        )
        html = html.replace(_TILDE_STAND_IN, "~").replace("%EE%80%83", "~")
        # In "List<String>" or "the <script> tag", which nothing closes, the brackets are text.
        made = {tag for tag in _MADE_BY_MARKDOWN if f"</{tag}>" in html}

        def is_real(tag: str) -> bool:
            is_known = tag in _NEED_NO_END or tag in made or tag in self._closed_tags
            return is_known and tag not in ("html", "body")

        return _TAG.sub(lambda tag: tag[0] if is_real(tag[1].lower()) else escape(tag[0]), html)

    def _paragraphs(self, block: Paragraph) -> Iterator[ContentBlock]:
        if note := _NOTE.match(block.text):
            yield Footnote(block.text[note.end() :], note[1])
        elif "\n" not in block.text:
            yield block
        else:
            lines = block.text.split("\n")
            texts = unwrap_lines(lines) if self._loose else _typed_apart(lines)
            yield from (replace(block, text=text) for text in texts)

    def _table(self, table: PipeTable) -> Sequence[ContentBlock]:
        rows = self._rows(table.rows())
        if self._is_report or len(table.text) > _LONGEST_TYPESET_TABLE:
            return [Table(list(islice(rows, table.is_headed)), rows)]
        cells = list(rows)
        if table.is_headed:
            return [typeset_table(cells, marked_header=1)]
        return items_of(cells) or [ragged_table(cells)]

    def _rows(self, rows: Iterator[list[str]]) -> Iterator[list[str]]:
        while batch := list(islice(rows, _ROWS_AT_A_TIME)):
            marked = list({cell for row in batch for cell in row if _INLINE_MARKUP.search(cell)})
            shown = dict(zip(marked, self._cells(marked), strict=True))
            yield from ([shown.get(cell, cell) for cell in row] for row in batch)

    def _cells(self, texts: list[str]) -> list[str]:
        """Rendered together, which is far quicker, unless a tag in one reaches into another."""
        if not texts:
            return []
        # The empty element keeps a cell's "- " or "# " from opening a block.
        walk, page = self._rendered("\n\n".join(f"<img>{text}" for text in texts))
        if len(texts) == 1:
            return [walk.line(page)]
        paragraphs = page.findall("body/*")
        if len(paragraphs) == len(texts) and not any((p.tail or "").strip() for p in paragraphs):
            return list(map(walk.line, paragraphs))
        return [cell for text in texts for cell in self._cells([text])]


def _typed_apart(lines: list[str]) -> Iterator[str]:
    """A paragraph, unless its lines are too long to have been wrapped, or are a block of titles."""
    is_unwrapped = max(map(len, lines)) > _LONGEST_WRAPPED_LINE
    are_titles = not re.search(r"[.!?:。！？：]\W{0,2}$", lines[-1][-3:])
    start = 0
    for at, line in enumerate(lines[1:], 1):
        before = lines[at - 1]
        is_whole = len(before) < 60 or before.endswith((".", "!", "?", ":", ")"))
        if (is_unwrapped or are_titles) and is_whole and not re.match(r"[a-z\u3000-\u9fff]", line):
            yield "\n".join(lines[start:at])
            start = at
    yield "\n".join(lines[start:])
