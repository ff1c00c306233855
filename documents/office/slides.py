"""PowerPoint slides."""

from collections.abc import Iterator
from itertools import chain, islice

from lxml.etree import _Element as Element

from documents.blocks import Content, ContentBlock, Heading, Location
from documents.office.drawings import A, Drawings
from documents.office.grids import blocks_as_line
from documents.office.package import RELATION_ID, Package, is_true
from documents.office.spans import at_place, comment, comment_subject, margin_blocks
from documents.raw_file import RawFile
from documents.tables.cells import CellAllowance

_TITLES = ("title", "ctrTitle")
_MARGINS = ("ftr", "hdr", "dt")


def read_pptx(file: RawFile) -> Content:
    package = Package(file.data, file.check_stop)
    content = package.content(_Deck(package).blocks())
    blocks = iter(content.blocks)
    opening = list(islice(blocks, 2))
    content.title = content.title or "".join(b.text for b in opening if isinstance(b, Heading))
    content.blocks = chain(opening, blocks)
    return content


class _Deck:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.main_part("ppt/presentation.xml")
        self._allowance = CellAllowance()
        self._templates: dict[str, dict[str, Element]] = {}
        self._footers: list[ContentBlock] = []
        self._authors = {
            author.get("id"): author.get("name")
            for kind in ("commentAuthors", "authors")
            for author in package.related_xml(self._main, kind)
        }

    def blocks(self) -> Iterator[ContentBlock]:
        slides = self._package.xml(self._main).iterfind("{*}sldIdLst/{*}sldId")
        for number, entry in enumerate(slides, 1):
            name = self._package.target(self._main, entry.get(RELATION_ID))
            if name not in self._package:
                self._package.leave_out(f"missing slide {number}")
            elif is_true((slide := self._package.xml(name)).get("show", "1")):
                yield from self._slide(slide, name, f"slide {number}")
            else:
                self._package.leave_out(f"hidden slide {number}")
        yield from at_place("footer", margin_blocks(self._footers))

    def _slide(self, slide: Element, name: str, place: str) -> Iterator[ContentBlock]:
        yield Location(place=place)
        drawings = Drawings(self._package, name, self._allowance)
        layouts = self._package.related(name, "slideLayout")[:1]
        masters = [m for each in layouts for m in self._package.related(each, "slideMaster")[:1]]
        templates = [self._list_styles(each) for each in layouts + masters]
        title = ""
        for shape in sorted(drawings.shapes(slide), key=lambda each: _role(each)[0] not in _TITLES):
            role = _role(shape)
            inherited = [styles[key] for styles in templates for key in role[::-1] if key in styles]
            blocks = drawings.blocks(shape, inherited)
            if role[0] in _TITLES and not title:
                yield Heading(title := blocks_as_line(blocks))
            elif role[0] in _MARGINS:
                self._footers += blocks
            elif role[0] != "sldNum":
                yield from blocks
        for notes in self._package.related(name, "notesSlide"):
            drawings = Drawings(self._package, notes, self._allowance)
            for shape in drawings.shapes(self._package.xml(notes)):
                if _role(shape)[0] not in (*_MARGINS, "sldNum"):
                    yield from drawings.blocks(shape)
        yield from at_place(
            f"{place}, comments", self._comments(name, comment_subject(title) or place)
        )

    def _list_styles(self, template: str) -> dict[str, Element]:
        """Of a layout or a master, by the kind and by the index of each placeholder."""
        if template not in self._templates:
            root = self._package.xml(template)
            styles = self._templates[template] = {
                key: style
                for shape in root.iter("{*}sp")
                for style in shape.iterfind(f"{{*}}txBody/{A}lstStyle")
                for key in _role(shape)
                if key and len(style)
            }
            for kind in ("title", "body"):
                for style in root.iterfind(f"{{*}}txStyles/{{*}}{kind}Style"):
                    styles.setdefault(kind, style)
        return self._templates[template]

    def _comments(self, slide: str, subject: str) -> Iterator[ContentBlock]:
        for name in self._package.related(slide, "comments"):
            drawings = Drawings(self._package, name, self._allowance)
            for entry in self._package.xml(name).iterfind("{*}cm"):
                for each in [entry, *entry.iterfind("{*}replyLst/{*}reply")]:
                    text = each.findtext("{*}text") or blocks_as_line(drawings.blocks(each))
                    yield from comment(self._authors.get(each.get("authorId")), subject, text)


def _role(shape: Element) -> tuple[str, str]:
    """A placeholder's kind and index."""
    found = shape.find("*/{*}nvPr/{*}ph")
    return ("", "") if found is None else (found.get("type", "body"), found.get("idx", ""))
