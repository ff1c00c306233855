"""A web page or an HTML file: its main text, links, title, author and date."""

from collections.abc import Iterable, Iterator
from itertools import islice

from lxml.etree import _Element as Element

from documents.blocks import Content, ContentBlock, Heading
from documents.html.article import blocks_of_article, find_article, is_publishers_page
from documents.html.boilerplate import boilerplate_of
from documents.html.element_filter import ElementFilter
from documents.html.metadata import links_of, meta_tags, published_on, title_of
from documents.html.paper_tags import paper_of
from documents.html.tree import element_text, holds, parse_html, select
from documents.html.visibility import HIDDEN, STRUCK, Visibility
from documents.html.walker import Walk
from documents.raw_file import RawFile
from models.errors import UnreadableError
from text.addresses import is_file_address

_FIRST_HEADINGS = 8
_SHORTEST_ARTICLE = 500  # letters


def read_html(file: RawFile) -> Content:
    """A report, a mail's body and a book's chapter are read whole."""
    html = file.text(file.data[:2048].decode("latin-1"))
    page = parse_html(html, file.check_stop)
    stated, is_local = meta_tags(page), is_file_address(file.url)
    walk = Walk(ElementFilter(Visibility(page)), file.check_stop, file.is_report)
    content = Content([], author=stated.get("citation_author") or stated.get("author"))
    content.published = published_on(page, stated)
    content.paper = paper_of(page, stated, file.url)
    main = page if file.is_report or file.depth else _marked_main(page)
    # The index keeps no links, and resolving them costs as much as the rest of the reading.
    content.links = [] if is_local else links_of(main, page, file.url)
    blocks: Iterable[ContentBlock]
    if file.is_report or file.depth:
        menus = select(page, "//*[@role='navigation']")
        walk.elements.skipped = {*page.iter("nav", "button"), *menus}
        blocks = walk.blocks(page)
    elif is_publishers_page(page, stated):
        blocks = _article_blocks(page, main, walk, content)
    else:
        blocks = _main_blocks(main, walk)
    content.title = title_of(page, stated, _first_headings(main, walk))
    content.unread += _left_open(html, page)

    def noting_unseen() -> Iterator[ContentBlock]:
        is_empty = True
        for block in blocks:
            is_empty = False
            yield block
        # Nearly every page on the web hides a menu or a dialogue.
        content.unread += sorted(
            walk.elements.unseen & ({STRUCK, HIDDEN} if is_local else {STRUCK})
        )
        if is_empty and holds(page, "script") and not (file.depth or content.unread):
            raise UnreadableError("no text; the page may be drawn by JavaScript")

    content.blocks = noting_unseen()
    return content


def _marked_main(page: Element) -> Element:
    for path in ("//*[@role='main']", "//main"):
        found = select(page, path)
        if len(found) == 1 and element_text(found[0]).strip():
            return found[0]
    return page


def _main_blocks(main: Element, walk: Walk) -> Iterator[ContentBlock]:
    """Without the boilerplate, unless the page is nothing else, as an index is."""
    walk.elements.skipped = boilerplate_of(main, walk.check_stop)
    has_text = False
    for block in _under_series_title(walk.blocks(main)):
        has_text |= not isinstance(block, Heading) or bool(block.text)
        yield block
    if not has_text:
        walk.elements.skipped = set(main.iter("nav", "button"))
        yield from walk.blocks(main)


def _article_blocks(
    page: Element, main: Element, walk: Walk, content: Content
) -> Iterable[ContentBlock]:
    article = find_article(page)
    if article is None:
        return _main_blocks(main, walk)
    content.author = article.author or content.author
    blocks = list(_main_blocks(main, walk))
    if chosen := blocks_of_article(article, blocks):
        return chosen
    if len(article.letters) < _SHORTEST_ARTICLE:  # what was found is then likely a menu
        return blocks
    # Some of the article was taken for boilerplate.
    walk.elements.skipped = set(page.iter("nav", "button"))
    return blocks_of_article(article, list(walk.blocks(page))) or blocks


def _under_series_title(blocks: Iterator[ContentBlock]) -> Iterator[ContentBlock]:
    """Of two like headings that open a page, the first names the series that it belongs to."""
    match list(islice(blocks, 2)):
        case [Heading(series, level), Heading() as own] if level == own.level > 1:
            yield from (Heading(series, level - 1), own)
        case first:
            yield from first
    yield from blocks


def _first_headings(main: Element, walk: Walk) -> list[str]:
    headings = sorted(islice(main.iter("h1", "h2"), _FIRST_HEADINGS), key=lambda each: each.tag)
    return [walk.line(heading) for heading in headings]


def _left_open(html: str, page: Element) -> list[str]:
    """What swallows the rest of a page, in a browser too."""
    last = page
    while len(last) and not (last[-1].tail or "").strip():
        last = last[-1]
    is_raw = last.tag in ("script", "style", "title", "textarea", "iframe")
    if is_raw and "</p>" in (last.text or "") and f"</{last.tag}" not in html[-2000:].lower():
        return [f"a <{last.tag}> is never closed, so what follows it was left out"]
    opening = html.rfind("<!--")
    if opening > html.rfind("-->") and "</script" not in html[opening:].lower():
        return ["a comment is never closed, so what follows it was left out"]
    return []
