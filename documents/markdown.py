"""Markdown, read as it is shown."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from documents.blocks import Content, Paragraph, stated_date
from documents.markup import blocks_of, drop_marks, parse, text_of
from documents.raw_file import RawFile
from text.cleaning import unwrap

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(.{0,5000}?)\n\1[ \t]*\n", re.DOTALL
)
_FIELD = re.compile(r"""^(\w+) ?[:=] *["']?(.*?)["']?[ \t]*$""", re.MULTILINE)
_TAG = re.compile(r"</?([A-Za-z][\w-]*)[^<>]*>")
_NEED_NO_END = {"br", "hr", "img", "source", "input", "p", "li", "tr", "td", "th"}


def read_markdown(file: RawFile) -> Content:
    return markdown_content(file.text())


def markdown_content(text: str, *, loose: bool = False) -> Content:
    """`loose` is for text that may be plain, where a line break can end a paragraph."""
    fields, text = split_front_matter(text)
    root = parse(f"<body><div>{_escape_false_tags(_parser(loose).render(text))}</div></body>")
    drop_marks(root)
    headline = root.find(".//h1")
    title = fields.get("title") or ("" if headline is None else text_of(headline))
    blocks = blocks_of(root)
    if loose:
        blocks = (
            part
            for block in blocks
            for part in (
                map(Paragraph, unwrap(block.text.split("\n")))
                if isinstance(block, Paragraph)
                else [block]
            )
        )
    return Content(blocks, title, fields.get("author"), stated_date(fields.get("date", "")))


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields of a YAML or TOML head, and the text below it."""
    text = re.sub(r"\r\n?", "\n", text)
    front = _FRONT_MATTER.match(text)
    return (dict(_FIELD.findall(front[2])), text[front.end() :]) if front else ({}, text)


@cache
def _parser(loose: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    return parser.disable("code") if loose else parser


def _escape_false_tags(html: str) -> str:
    """In "List<String>" or "the <script> tag", which nothing closes, the brackets are text."""
    real = (_NEED_NO_END | set(re.findall(r"</([\w-]+)>", html))) - {"html", "body"}
    return _TAG.sub(lambda tag: tag[0] if tag[1] in real else escape(tag[0]), html)
