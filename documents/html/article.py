"""The article on a publisher's page, among teasers, comments and advertisements.

trafilatura finds it well but keeps little of its structure, so its text only chooses among
our own blocks.
"""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from documents.blocks import Code, ContentBlock, Heading, Item, Paragraph, Table
from documents.html.tree import holds, select

_MANUAL_GENERATORS = re.compile(
    "docutils|sphinx|mkdocs|docusaurus|rustdoc|vitepress|docbook|doxygen|javadoc|asciidoc"
    "|texinfo|makeinfo|pandoc|antora|mdbook|latexml",
    re.IGNORECASE,
)
_SIGNS_OF_A_PUBLISHER = (
    "//script[@type='application/ld+json' or contains(@src, '//')]"
    " | //link[contains(@type, 'rss') or contains(@type, 'atom')] | //textarea"
)
# trafilatura's time grows faster than a page does, and it cannot be stopped.
_MOST_ELEMENTS = 8000
_MOST_BYTES = 1_000_000
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SAMPLE = 24  # letters that are looked for at a time
_SURE = 40  # letters; a shorter block may match by chance
_LONG = 200  # letters; more than a caption or a call to subscribe has
_LONGEST_GAP = 12  # blocks


class Article(NamedTuple):
    letters: str
    author: str | None
    summary: str  # its letters
    is_technical: bool  # with code or formulas, and so with few asides


class _Match(NamedTuple):
    block: ContentBlock
    letters: str
    is_found: bool

    @property
    def is_sure(self) -> bool:
        return self.is_found and len(self.letters) >= _SURE

    @property
    def is_listing(self) -> bool:
        return isinstance(self.block, Code | Table)


def is_publishers_page(page: Element, stated: dict[str, str]) -> bool:
    """As against a manual or a plain document, all of whose text is wanted."""
    generator = stated.get("generator", "")
    if (
        _MANUAL_GENERATORS.search(generator)
        or page.find(".//h1/a[@class='headerlink']") is not None
    ):
        return False
    is_shared = any(name.startswith(("og:", "twitter:", "article:")) for name in stated)
    is_managed = re.search("wordpress|drupal|joomla|typo3|blogger|cms", generator, re.IGNORECASE)
    return bool(is_shared or is_managed or select(page, _SIGNS_OF_A_PUBLISHER))


def find_article(page: Element) -> Article | None:
    if sum(1 for _ in page.iter()) > _MOST_ELEMENTS:
        return None
    html = etree.tostring(page, method="html", encoding="unicode")
    if len(html) > _MOST_BYTES:
        return None
    warnings.filterwarnings("ignore", "SOCKS support")  # of its downloader, which is not used
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

    found = bare_extraction(
        html,
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"extensive_search": False},
    )
    if not isinstance(found, Document):
        return None
    return Article(
        _letters("".join(map(str, found.body.itertext()))),
        found.author,
        _letters(found.description or ""),
        holds(page, "pre", "math"),
    )


def blocks_of_article(
    article: Article, blocks: Sequence[ContentBlock]
) -> list[ContentBlock] | None:
    """The article's blocks, with the structure between them. None if much of it is missing."""
    matches = [_match(article, block) for block in blocks]
    covered = sum(len(match.letters) for match in matches if match.is_found)
    if covered < 0.7 * len(article.letters) or not any(match.is_sure for match in matches):
        return None
    body = _widened(_densest(matches), matches)
    kept: list[ContentBlock] = []
    below: ContentBlock | None = None  # the next block, if it is kept
    for at, match in reversed(list(enumerate(matches))):
        block = match.block
        if isinstance(block, Heading):
            heads_text = below and not (isinstance(below, Heading) and below.level <= block.level)
            is_headline = block.level == 1 and at < body.start
            is_kept = bool(heads_text) or is_headline or match.is_sure or not block.text
        elif at in body:
            is_aside = isinstance(block, Paragraph) and len(match.letters) < _LONG
            is_kept = match.is_found or article.is_technical or not is_aside
        else:
            is_kept = match.is_sure
        if at < body.start and len(article.summary) >= _SURE:  # it often stands apart
            is_kept |= match.letters.startswith(article.summary)
        if is_kept:
            kept.append(block)
        below = block if is_kept or (at in body and not isinstance(block, Heading)) else None
    return kept[::-1]


def _densest(matches: Sequence[_Match]) -> range:
    """The run with the most of the article and the least else. A comment may quote it too."""
    best, most, start, total = range(0), 0.0, 0, 0.0
    for at, match in enumerate(matches):
        if total <= 0:
            start, total = at, 0
        if match.is_sure:
            total += len(match.letters)
        elif not match.is_found and isinstance(match.block, Paragraph | Item):
            total -= len(match.letters) / 2
        if total > most:
            best, most = range(start, at + 1), total
    return best


def _widened(body: range, matches: Sequence[_Match]) -> range:
    """With the short lines, listings and tables at its edges."""
    first, last = body[0], body[-1]
    while first and (matches[first - 1].is_found or matches[first - 1].is_listing):
        first -= 1
    for at in range(last + 1, len(matches)):
        if at - last <= (_LONGEST_GAP if matches[at].is_listing else 2 * matches[at].is_found):
            last = at
    return range(first, last + 1)


def _match(article: Article, block: ContentBlock) -> _Match:
    letters = _letters(_text(block))
    return _Match(block, letters, _is_in(article, letters))


def _is_in(article: Article, letters: str) -> bool:
    middle = max(len(letters) - _SAMPLE, 0) // 2
    samples = letters[:_SAMPLE], letters[middle : middle + _SAMPLE], letters[-_SAMPLE:]
    return sum(sample in article.letters for sample in samples) >= 2


def _text(block: ContentBlock) -> str:
    if isinstance(block, Table):
        return " ".join(cell for row in (*block.header, *block.rows) for cell in row)
    return block.text if isinstance(block, Heading | Paragraph | Item | Code) else ""


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
