"""The zip archive of XML parts that every Office and OpenDocument file is."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from documents.blocks import Content, ContentBlock
from documents.limits import MAX_OFFICE_TAGS, MAX_OFFICE_XML_BYTES, MAX_UNPACKED_BYTES, check_size
from documents.properties import stated
from models.errors import UnreadableError

RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_CHUNK_BYTES = 1 << 18
_MOST_NAMED = 12
# Strict files have the same elements under other namespaces.
_STRICT = re.compile(rb"""(xmlns(?::\w+)?=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL = rb"\1http://schemas.openxmlformats.org/\2/2006/"


class Relation(NamedTuple):
    kind: str
    target: str  # a part's name, or an address


class Package:
    """lxml refuses XML over 256 levels deep, which bounds the recursion of all who walk a part."""

    def __init__(self, data: bytes, check_stop: Callable[[], None] = lambda: None) -> None:
        self.check_stop = check_stop
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        entries = self._archive.infolist()
        # zipfile never unpacks past the stated sizes.
        check_size(sum(each.file_size for each in entries), MAX_UNPACKED_BYTES, "its unpacked size")
        self._entries = {each.filename.replace("\\", "/").lower(): each for each in entries}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._left_out: dict[str, None] = {}
        self._parsed_bytes = self._parsed_tags = self._unpacked_bytes = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def chunks(self, name: str) -> Iterator[bytes]:
        """A part counts each time it is read, as a file can refer to it any number of times."""
        entry = self._entries[name.lower()]
        self._unpacked_bytes += entry.file_size
        check_size(self._unpacked_bytes // 2, MAX_UNPACKED_BYTES, "its unpacked size")
        with self._archive.open(entry) as part:
            while chunk := part.read(_CHUNK_BYTES):
                self.check_stop()
                yield _STRICT.sub(_TRANSITIONAL, chunk) if b"purl.oclc.org" in chunk else chunk

    def xml(self, name: str) -> Element:
        self._parsed_bytes += self._entries[name.lower()].file_size
        check_size(self._parsed_bytes, MAX_OFFICE_XML_BYTES, "its unpacked XML")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        for chunk in self.chunks(name):
            self._parsed_tags += _tags_in(chunk)
            _check_tags(self._parsed_tags)
            parser.feed(chunk)
        return parser.close()

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """The elements with these names, each of which is freed when the next is asked for."""
        parser = etree.XMLPullParser(
            tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False, remove_comments=True
        )
        held = 0
        for chunk in self.chunks(name):
            held += _tags_in(chunk)
            _check_tags(held)
            parser.feed(chunk)
            events: Any = parser.read_events()
            for _, element in events:
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
                held = 0
        parser.close()

    def relations(self, part: str) -> dict[str, Relation]:
        if part not in self._relations:
            folder, base = posixpath.split(part)
            name = posixpath.join(folder, "_rels", f"{base}.rels")
            self._relations[part] = {
                each.get("Id", ""): _relation(each, folder)
                for each in (self.xml(name) if name in self else ())
            }
        return self._relations[part]

    def target(self, part: str, relation_id: str | None) -> str:
        return self.relations(part).get(relation_id or "", Relation("", "")).target

    def related(self, part: str, kind: str) -> list[str]:
        targets = (each.target for each in self.relations(part).values() if each.kind == kind)
        return [target for target in dict.fromkeys(targets) if target in self]

    def related_xml(self, part: str, kind: str) -> Element:
        """An empty element if there is no such part."""
        names = self.related(part, kind)
        return self.xml(names[0]) if names else etree.Element("none")

    def main_part(self, usual_name: str) -> str:
        return next(iter(self.related("", "officeDocument")), usual_name)

    def leave_out(self, what: str) -> None:
        self._left_out[what] = None

    def content(self, blocks: Iterator[ContentBlock]) -> Content:
        """With the file's properties, and in the end a line on what was left out."""

        def all_blocks() -> Iterator[ContentBlock]:
            yield from blocks
            if left_out := list(self._left_out):
                more = len(left_out) - _MOST_NAMED
                named = ", ".join(left_out[:_MOST_NAMED])
                unread.append(f"left out: {named}" + f" and {more} more" * (more > 0))

        unread: list[str] = []
        is_open_document = "meta.xml" in self
        found = (
            self.xml("meta.xml") if is_open_document else self.related_xml("", "core-properties")
        )
        author = found.findtext(".//{*}initial-creator") or found.findtext(".//{*}creator")
        title = stated(found.findtext(".//{*}title"))
        return Content(all_blocks(), title, stated(author), unread=unread)


def local_name(element: Element) -> str:
    """Without its namespace."""
    tag = element.tag
    return tag[tag.find("}") + 1 :] if isinstance(tag, str) else ""


def children(parent: Element) -> Iterator[Element]:
    """Of content that is stored twice, for newer and for older programs, one copy."""
    for child in parent:
        if local_name(child) != "AlternateContent":
            yield child
        elif len(child):
            has_content = next(child[0].iter("{*}t", "{*}graphicData"), None) is not None
            yield from children(child[0] if has_content else child[-1])


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def integer(value: str | None, default: int = 0) -> int:
    try:
        return int(value) if value else default
    except ValueError:
        return default


def _relation(element: Element, folder: str) -> Relation:
    target = element.get("Target", "")
    if element.get("TargetMode") != "External":
        target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
    return Relation(element.get("Type", "").rpartition("/")[2], target)


def _tags_in(chunk: bytes) -> int:
    return chunk.count(b"<") - chunk.count(b"</")


def _check_tags(count: int) -> None:
    if count > MAX_OFFICE_TAGS:
        raise UnreadableError(f"too large: over {MAX_OFFICE_TAGS:,} XML elements; split it")
