"""The `citation_*` tags by which a publisher's or repository's page describes a paper."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from lxml.etree import _Element as Element

from models.paper import MOST_AUTHORS, Paper, VenueKind
from text.identifiers import doi_in

_DATE_NAMES = ("publication_date", "date", "year", "online_date")


def paper_of(page: Element, stated: dict[str, str], url: str) -> Paper | None:
    """`stated` are the page's meta tags. A title and an author alone make no paper."""

    def tag(name: str) -> str:
        return stated.get(f"citation_{name}", "").strip()

    journal, conference = tag("journal_title"), tag("conference_title")
    venue, doi = conference or journal or "arXiv" * bool(tag("arxiv_id")), doi_in(tag("doi"))
    if not (tag("title") and (venue or doi or tag("pdf_url"))):
        return None
    kind: VenueKind = "conference" if conference else "journal" if journal else ""
    year = re.search(r"\b\d{4}\b", " ".join(map(tag, _DATE_NAMES)))
    tags = (each for each in page.iter("meta") if each.get("name", "").lower() == "citation_author")
    names = [each.get("content", "") for each in tags] or tag("authors").split(";")
    copies = []
    with suppress(ValueError):  # not an address
        copies = [urljoin(url, tag("pdf_url"))] if tag("pdf_url") else []
    return Paper(
        authors=[name.strip() for name in names if name.strip()][:MOST_AUTHORS],
        year=int(year[0]) if year else None,
        venue=venue,
        venue_kind=kind,
        volume=tag("volume"),
        issue=tag("issue"),
        pages="-".join(dict.fromkeys(filter(None, [tag("firstpage"), tag("lastpage")]))),
        doi=doi,
        copies=copies,
    )
