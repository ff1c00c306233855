"""A web page's main text, links, title, author and date."""

import re
import warnings
from contextlib import suppress
from datetime import date
from urllib.parse import urldefrag, urljoin

from lxml import etree
from lxml.etree import _Element as Element

from documents.blocks import Content, stated_date
from documents.markup import blocks_of, drop, drop_marks, parse, select, text_of
from documents.raw_file import RawFile
from models.errors import UnreadableError
from text.cleaning import one_line

_MANUAL_GENERATORS = re.compile("docutils|sphinx|mkdocs|docusaurus|rustdoc|vitepress", re.I)
_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dc.date", "pubdate", "publishdate", "date"),
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_FEW_LINKS = 10
_MOST_LINKS = 500


def read_html(file: RawFile) -> Content:
    url, page = file.url, parse(file.text(file.data[:2048].decode("latin-1")))
    stated = _meta(page)
    published = _published(page, stated)
    title = one_line(page.findtext(".//title") or "")
    author = stated.get("citation_author") or stated.get("author")
    local = url.startswith("file:")
    main = _marked_main(page, stated, local)
    # The index keeps no links, and resolving them costs as much as the rest of the reading.
    links = [] if local else _links(page if main is None else main, page, url)
    drop_marks(page if main is None else main)
    if main is None:
        main, title, author = _extract(page, title, author, headline=_headline(page))
    else:
        title = _without_site_name(title, _headline(main))
    return Content(blocks_of(main), title, author, published, links)


def _meta(page: Element) -> dict[str, str]:
    stated: dict[str, str] = {}
    for tag in page.iter("meta"):
        name = tag.get("name") or tag.get("property") or tag.get("itemprop") or ""
        stated.setdefault(name.lower(), tag.get("content", ""))
    return stated


def _published(page: Element, stated: dict[str, str]) -> date | None:
    """Only a date that the page declares as its own. One found in its text may be anything's."""
    texts = [stated.get(name, "") for name in _DATE_NAMES]
    for script in page.iter("script"):
        if script.get("type") == "application/ld+json":
            texts += _LINKED_DATE.findall(script.text or "")
    texts += [
        time.get("datetime", "")
        for time in page.iter("time")
        if re.search("publish|pubdate|entry-date", " ".join(map(str, time.items())), re.I)
    ]
    return next(filter(None, map(stated_date, texts)), None)


def _marked_main(page: Element, stated: dict[str, str], local: bool) -> Element | None:
    """The main text, where nothing needs guessing: in a manual, or in a file with no menus."""
    if _MANUAL_GENERATORS.search(stated.get("generator", "")) or _has_permalinks(page):
        for path in (".//*[@role='main']", ".//article", ".//main"):
            if (main := page.find(path)) is not None:
                for contents in select(main, ".//div[starts-with(@class, 'toctree-wrapper')]"):
                    drop(contents)
                return main
    plain = local and next(page.iter("nav", "aside", "footer", "form"), None) is None
    return page.find("body") if plain and len(page.findall(".//a")) < _FEW_LINKS else None


def _has_permalinks(page: Element) -> bool:
    return page.find(".//h1/a[@class='headerlink']") is not None


def _extract(
    page: Element, title: str, author: str | None, headline: str
) -> tuple[Element, str, str | None]:
    warnings.filterwarnings("ignore", "SOCKS support")  # of its downloader, which is not used
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

    found = bare_extraction(
        etree.tostring(page, method="html", encoding="unicode"),
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"extensive_search": False},
    )
    if not isinstance(found, Document):
        raise UnreadableError("no text; the page may be drawn by JavaScript")
    # Left to itself, trafilatura takes any first heading over the page's title.
    known = found.title and (not title or found.title != headline or headline in title)
    return found.body, (found.title if known else title) or "", found.author or author


def _headline(main: Element) -> str:
    first = main.find(".//h1")
    return "" if first is None else one_line(text_of(first))


def _without_site_name(title: str, headline: str) -> str:
    return headline if headline and (not title or title.startswith(headline)) else title


def _links(main: Element, page: Element, url: str) -> list[str]:
    """Web addresses in page order, with those in the text before those in menus."""
    base = page.find("head/base[@href]")
    anchors = select(main, ".//p//a[@href]") + main.findall(".//a[@href]")
    links: dict[str, None] = {}
    for target in dict.fromkeys(anchor.get("href", "").strip() for anchor in anchors):
        with suppress(ValueError):  # not an address
            start = url if base is None else urljoin(url, base.get("href"))
            link = urldefrag(urljoin(start, target)).url
            if link.startswith(("http://", "https://")) and link != url:
                links[link] = None
    return list(links)[:_MOST_LINKS]
