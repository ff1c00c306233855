"""What a page says of itself: its title, author, date and links."""

import re
from contextlib import suppress
from datetime import date
from urllib.parse import urldefrag, urljoin

from lxml.etree import _Element as Element

from documents.blocks import stated_date
from documents.html.tree import select
from text.addresses import is_web_address
from text.cleaning import one_line

_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dc.date", "pubdate", "publishdate", "date"),
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_SEPARATOR = r"(?: [|–—·•»«:/-]+ |: | ?[|｜_] ?)"
_PLACEHOLDER = re.compile(r"(?:untitled(?: document| page)?|document|new page \d*)?", re.IGNORECASE)
_LONGEST_TITLE = 500
_MOST_LINKS = 500


def meta_tags(page: Element) -> dict[str, str]:
    stated: dict[str, str] = {}
    for tag in page.iter("meta"):
        name = tag.get("name") or tag.get("property") or tag.get("itemprop") or ""
        stated.setdefault(name.lower(), tag.get("content", ""))
    return stated


def title_of(page: Element, stated: dict[str, str], headings: list[str]) -> str:
    """Without the site's name. `headings` are the page's first, the highest in rank leading."""
    tags = select(page, "//title[not(ancestor::svg)]")
    own = one_line(tags[0].text or "")[:_LONGEST_TITLE] if tags else ""
    site = one_line(stated.get("og:site_name", ""))[:_LONGEST_TITLE]
    shared = one_line(stated.get("citation_title") or stated.get("og:title", ""))[:_LONGEST_TITLE]
    title = shared if shared and shared != site else own
    headings = [each for each in map(one_line, headings) if each and each != site]
    if _PLACEHOLDER.fullmatch(title):
        return next(iter(headings), title)
    if title in headings:
        return title
    for heading in headings:
        if title.startswith(heading) and re.match(_SEPARATOR, rest := title[len(heading) :]):
            return title if rest.startswith(":") else heading
    if site:
        name = re.escape(site)
        return re.sub(f"{_SEPARATOR}{name}$|^{name}{_SEPARATOR}", "", title)
    return title


def published_on(page: Element, stated: dict[str, str]) -> date | None:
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


def links_of(main: Element, page: Element, url: str) -> list[str]:
    """Web addresses in page order, with those in the text before those in menus."""
    base = page.find("head/base[@href]")
    anchors = list(main.iter("a"))
    anchors.sort(key=lambda anchor: next(anchor.iterancestors("p"), None) is None)
    targets = (anchor.get("href", "").strip().partition("#")[0] for anchor in anchors)
    links: dict[str, None] = {}
    for target in dict.fromkeys(filter(None, targets)):
        with suppress(ValueError):  # not an address
            start = url if base is None else urljoin(url, base.get("href"))
            link = urldefrag(urljoin(start, target)).url
            if is_web_address(link) and link != url:
                links[link] = None
        if len(links) == _MOST_LINKS:
            break
    return list(links)
