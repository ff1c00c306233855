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

from documents.blocks import Block, Code, Heading, Item, Paragraph, Table
from documents.html.tree import select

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
    return Article(_letters("".join(map(str, found.body.itertext()))), found.author)


def blocks_in(article: Article, blocks: Sequence[Block]) -> list[Block] | None:
    """The article's blocks, with the structure between them. None if much of it is missing."""
    letters = [_letters(_text(block)) for block in blocks]
    found = [_is_in(article, each) for each in letters]
    sure = [at for at, each in enumerate(letters) if found[at] and len(each) >= _SURE]
    covered = sum(len(each) for each, is_in in zip(letters, found, strict=True) if is_in)
    if not sure or covered < 0.7 * len(article.letters):
        return None
    first, last = sure[0], sure[-1]
    while first and (found[first - 1] or isinstance(blocks[first - 1], Heading | Code | Table)):
        first -= 1
    for at in range(last + 1, len(blocks)):
        is_listed = isinstance(blocks[at], Code | Table)
        if at - last <= _LONGEST_GAP and (is_listed or (found[at] and at - last <= 2)):
            last = at
    headline = [b for b in blocks[:first] if isinstance(b, Heading) and b.level == 1][-1:]
    span = range(first, last + 1)
    if any(isinstance(block, Code) for block in blocks):
        return [*headline, *blocks[first : last + 1]]  # technical writing has few asides
    kept: list[Block] = []
    is_above_kept = False
    for at in reversed(span):
        block = blocks[at]
        if isinstance(block, Heading):
            kept += [block] if is_above_kept or found[at] else []
        else:
            is_above_kept = (
                found[at] or not isinstance(block, Paragraph) or len(letters[at]) > _LONG
            )
            kept += [block] if is_above_kept else []
    return [*headline, *reversed(kept)]


def _is_in(article: Article, letters: str) -> bool:
    middle = max(len(letters) - _SAMPLE, 0) // 2
    samples = letters[:_SAMPLE], letters[middle : middle + _SAMPLE], letters[-_SAMPLE:]
    return sum(sample in article.letters for sample in samples) >= 2


def _text(block: Block) -> str:
    if isinstance(block, Table):
        return " ".join(cell for row in (*block.header, *block.rows) for cell in row)
    return block.text if isinstance(block, Heading | Paragraph | Item | Code) else ""


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
