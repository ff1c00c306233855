"""An EPUB book: its chapters in reading order."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from documents.blocks import Content, ContentBlock, Heading, stated_date
from documents.html.page import read_html
from documents.limits import MAX_MARKUP_BYTES, check_size
from documents.office.package import Package
from documents.properties import stated
from documents.raw_file import RawFile
from models.errors import UnreadableError

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


def read_epub(file: RawFile) -> Content:
    package = Package(file.data, file.check_stop)
    root_file = next(package.xml(CONTAINER).iter("{*}rootfile")).get("full-path", "")
    book, folder = package.xml(root_file), posixpath.dirname(root_file)
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in book.iter("{*}item")
        if "nav" not in item.get("properties", "").split()  # the table of contents
    }
    spine = (names.get(entry.get("idref")) for entry in book.iter("{*}itemref"))
    chapters = list(dict.fromkeys(filter(None, spine)))
    if not _encrypted(package).isdisjoint(chapters):
        raise UnreadableError("encrypted with DRM; use a copy without it")
    authors = (stated(creator.text) for creator in book.iter("{*}creator"))
    unread: list[str] = []
    return Content(
        _blocks(package, chapters, file, unread),
        stated(book.findtext(".//{*}title")),
        ", ".join(filter(None, authors)),
        stated_date(book.findtext(".//{*}date") or ""),
        unread=unread,
    )


def _encrypted(package: Package) -> set[str]:
    """Fonts alone are encrypted in many a book that is free to read."""
    parts = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
    return {unquote(part.get("URI", "")) for part in parts}


def _blocks(
    package: Package, chapters: list[str], file: RawFile, unread: list[str]
) -> Iterator[ContentBlock]:
    for name in chapters:
        if name not in package:
            unread.append(f"its part {name} is missing")
            continue
        data = b"".join(package.chunks(name))
        check_size(len(data), MAX_MARKUP_BYTES, f"its part {name}")
        declared = _ENCODING.match(data[:200])
        media_type = f"text/html; charset={declared[1].decode()}" if declared else "text/html"
        chapter = read_html(file.inner(data, name, media_type))
        yield Heading("")
        yield from chapter.blocks
        unread += [reason for reason in chapter.unread if reason not in unread]
