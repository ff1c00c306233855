"""What a parsed message says: its headers, the best version of its text, and its quotations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from email.message import Message
from email.policy import Compat32, default
from email.utils import parsedate_to_datetime
from itertools import groupby

from documents.blocks import ContentBlock, Paragraph
from text.cleaning import one_line, unwrap_lines

# What a message's plain version loses, or states as if it still held.
_NEEDS_HTML = re.compile(rb"<(?:s|strike|del|sup|th|td)[\s>]|line-through", re.IGNORECASE)
_QUOTE_MARKS = re.compile(r"[> ]*")
_LONGEST_HEADER = 2000
_LONGEST_NAME = 100


class ShortHeaders(Compat32):
    """The standard library takes quadratic time over a long header."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_LONGEST_HEADER]

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def plain_blocks(text: str) -> Iterator[ContentBlock]:
    """Lines that begin with ">" are those of an earlier message."""
    for is_quoted, lines in groupby(text.split("\n"), key=lambda line: line.startswith(">")):
        words = (_QUOTE_MARKS.sub("", line, count=1).strip() for line in lines)
        for _, run in groupby(words, key=bool):
            yield from (Paragraph(each, is_quoted) for each in unwrap_lines(list(run)))


def unflowed(text: str, part: Message) -> str:
    """In flowed text (RFC 3676), a line that ends in a space goes on in the next one."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    lines: list[str] = []
    open_quoting = None  # the marks of the line before, if it goes on
    for line in text.split("\n"):
        quoting = line[: len(line) - len(line.lstrip(">"))]
        words = line.removeprefix(quoting).removeprefix(" ")
        goes_on = words.endswith(" ") and words != "-- "  # which opens a signature
        start = "" if quoting == open_quoting and words else f"\n{quoting} "
        lines.append(start + (words[:-1] + space if goes_on else words))
        open_quoting = quoting if goes_on else None
    return "".join(lines)


def attachment_name(part: Message) -> str:
    return _decoded(part.get_filename() or "")[-_LONGEST_NAME:]


def inner_parts(part: Message) -> list[Message]:
    return [each for each in part.get_payload() if isinstance(each, Message)]


def payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def is_attachment(part: Message) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    is_text |= part.get_content_maintype() == "multipart"  # whose boundary is missing
    return not is_text or part.get_content_disposition() == "attachment"


def best_version(versions: list[list[Message]]) -> list[Message]:
    """The plain one, which has no layout to see through, unless the HTML says more."""

    def merit(parts: list[Message]) -> int:
        kind, data = parts[0].get_content_type(), payload(parts[0])
        if kind == "text/html":
            return 3 if _NEEDS_HTML.search(data) else 1
        return 2 if kind == "text/plain" and data.strip() else 0

    versions = list(filter(None, versions))
    best = max(versions, key=merit, default=[])
    others = (part for parts in versions if parts is not best for part in parts)
    return best + [part for part in others if part.get_filename()]


def header(message: Message, name: str) -> str:
    return _decoded(message.get(name, ""))


def _decoded(value: str) -> str:
    return one_line(str(default.header_factory("unstructured", " ".join(value.split()))))


def sent_on(message: Message) -> date | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(message.get("Date", "")).date()
    return None


def message_label(name: str, message: Message) -> str:
    sender = header(message, "From")
    sender = (sender.partition("<")[0].strip('" ') or sender.strip("<>"))[:_LONGEST_NAME]
    day = sent_on(message)
    return name + f" from {sender}" * bool(sender) + f" on {day}" * bool(day)
