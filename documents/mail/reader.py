"""Mail: one message or a mailbox of them, with their attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.feedparser import BytesFeedParser
from email.message import Message
from itertools import chain, pairwise

from documents.blocks import Content, ContentBlock, Heading, Location, Paragraph, Table
from documents.corruption import refusing_corrupt
from documents.mail.messages import (
    ShortHeaders,
    attachment_name,
    best_version,
    header,
    inner_parts,
    is_attachment,
    message_label,
    payload,
    plain_blocks,
    sent_on,
    unflowed,
)
from documents.raw_file import RawFile, encoding_called
from models.errors import UnreadableError

_NEXT_MESSAGE = re.compile(rb"^From \S.{0,200}\d:\d\d.{0,60}\n(?=[!-9;-~]{1,80}:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(?=>{0,20}From )", re.MULTILINE)
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
_CHUNK_BYTES = 1 << 16
_DEEPEST_PART = 30
_MOST_REASONS = 10


def read_eml(file: RawFile) -> Content:
    mail = _Mail(file)
    message = mail.parsed(file.data)
    if not message.keys():
        raise UnreadableError("corrupt: not a mail message, as it has no headers")
    subject, sender = header(message, "Subject"), header(message, "From")
    blocks = mail.with_reasons(mail.blocks(message, ""))
    return Content(blocks, subject, sender, sent_on(message), unread=mail.unread)


def read_mbox(file: RawFile) -> Content:
    def blocks() -> Iterator[ContentBlock]:
        for number, (start, end) in enumerate(pairwise(chain([0], starts, [len(file.data)])), 1):
            try:
                with refusing_corrupt("mail"):  # one bad message must not cost the others
                    message = mail.parsed(_ESCAPED_FROM.sub(b"", file.data[start:end]))
                    yield from mail.blocks(message, message_label(f"message {number}", message))
            except UnreadableError as error:
                mail.leave_out(f"message {number}", str(error))

    mail = _Mail(file)
    first = len(file.data) - len(file.data.lstrip(b"\xef\xbb\xbf\r\n "))
    starts = (found.start() for found in _NEXT_MESSAGE.finditer(file.data, first + 1))
    return Content(mail.with_reasons(blocks()), unread=mail.unread)


class _Mail:
    def __init__(self, file: RawFile) -> None:
        self._file = file
        self._left_out: dict[str, list[str]] = {}  # places, by reason
        self.unread: list[str] = []

    def parsed(self, data: bytes) -> Message:
        parser = BytesFeedParser(policy=ShortHeaders())
        data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
        try:
            for start in range(0, len(data), _CHUNK_BYTES):
                self._file.check_stop()
                parser.feed(data[start : start + _CHUNK_BYTES])
            return parser.close()
        except RecursionError as error:
            raise UnreadableError("its parts are nested too deeply") from error

    def leave_out(self, place: str, reason: str) -> None:
        self._file.check_stop()  # a stop arrives here as an attachment's fault
        self._left_out.setdefault(reason, []).append(place or "the message")

    def with_reasons(self, blocks: Iterator[ContentBlock]) -> Iterator[ContentBlock]:
        """A mailbox can hold thousands of like attachments, so each reason is given once."""
        yield from blocks
        reasons = list(self._left_out.items())
        for reason, (place, *others) in reasons[:_MOST_REASONS]:
            self.unread.append(place + f" and {len(others)} more" * bool(others) + f": {reason}")
        if rest := sum(len(places) for _, places in reasons[_MOST_REASONS:]):
            self.unread.append(f"{rest} more attachments were not read in full")

    def blocks(self, message: Message, place: str, depth: int = 0) -> Iterator[ContentBlock]:
        yield Location(place=place or None)
        yield Heading(header(message, "Subject"), 0)
        for name in ("From", "To", "Cc", "Date", "Subject"):
            if value := header(message, name):
                yield Paragraph(f"{name}: {value}")
        yield Heading("", 1)
        parts = list(self._parts(message, place, depth))
        for part in sorted(parts, key=is_attachment):
            if part.get_content_maintype() == "message" and part.is_multipart():
                for inner in inner_parts(part):
                    name = message_label("attached message", inner)
                    yield from self.blocks(inner, _within(place, name), depth + 1)
            elif is_attachment(part):
                name = attachment_name(part)
                label = f"attachment {name or part.get_content_type()}"
                yield from self._read(part, name, _within(place, label))
            else:
                yield from self._read(part, "", place)

    def _parts(self, part: Message, place: str, depth: int) -> Iterator[Message]:
        """Of a text in several versions, one."""
        self._file.check_stop()
        kind, subtype = part.get_content_maintype(), part.get_content_subtype()
        if depth > _DEEPEST_PART:
            self.leave_out(place, "its parts are nested too deeply")
        elif subtype == "encrypted" or subtype.endswith("pkcs7-mime"):
            self.leave_out(place, "encrypted")
        elif kind == "multipart" and part.is_multipart():
            inner = [list(self._parts(each, place, depth + 1)) for each in inner_parts(part)]
            yield from best_version(inner) if subtype == "alternative" else chain(*inner)
        elif subtype not in _SIGNATURES and not (kind == "image" and part["Content-ID"]):
            yield part  # signatures and inline pictures, such as logos, are left out

    def _read(self, part: Message, name: str, place: str) -> Iterator[ContentBlock]:
        is_body, data = not is_attachment(part), payload(part)
        if is_body and not data.strip():
            return
        media_type = part.get_content_type()
        if name and media_type == "text/plain":  # as mailers call any text, such as CSV
            media_type = "text/*"
        if media_type.startswith("text/") and (charset := part.get_content_charset()):
            with suppress(LookupError, ValueError):  # a wrong label leaves it to be detected
                data = data.decode(encoding_called(charset)).encode()
                media_type += "; charset=utf-8"
        try:
            file = self._file.inner(data, name or "message", media_type)
            if is_body and part.get_content_subtype() != "html":
                content = Content(plain_blocks(unflowed(file.text(), part)), unread=file.warnings)
            else:
                content = file.read_any_format(file)
            if not is_body:
                yield Location(place=place)
                yield Heading(content.title or name, 0)
            for block in content.blocks:
                if isinstance(block, Location):
                    block = replace(block, place=_within(place, block.place or "") or None)
                elif isinstance(block, Table):  # so that a fault in it costs only this attachment
                    block = replace(block, rows=self._rows(block, place))
                yield block
            for reason in content.unread:
                self.leave_out(place, reason)
        except UnreadableError as error:
            self.leave_out(place, str(error))

    def _rows(self, table: Table, place: str) -> Iterator[list[str]]:
        try:
            yield from table.rows
        except UnreadableError as error:
            self.leave_out(place, str(error))


def _within(outer: str, inner: str) -> str:
    return ", ".join(filter(None, [outer, inner]))
