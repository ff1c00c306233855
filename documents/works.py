"""Files that are parts of one work, as the chapters of a manual are."""

import re
import zlib
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin

from models.evidence import Source
from text.addresses import is_file_address

_MOST_LINKS = 16
_SEARCHED_BYTES = 100_000
_LINKS_TO_A_FILE = re.compile(
    rb"""(?:href=["']?|\]\()([\w.][\w./%-]{0,200}\.(?:x?html?|md))(?=["'#)> ])"""
)
_CHAPTER = re.compile(
    r"(?<![^\W\d_])(?:ch|chap|chapter|part|section|appendix|kapitel|teil|chapitre|cap[ií]tulo"
    r"|capitolo|hoofdstuk|глава)[\W_]*\d|第\w{1,4}章",
    re.IGNORECASE,
)
# Such as 01-intro.md. Numbered Office files and PDFs are more often separate documents.
_IN_READING_ORDER = re.compile(r"\d\d?[-_. ]+[^\W\d].*\.(?:md|rst|txt|html?|adoc)")
_NAMES_A_WORK = re.compile(
    r"(?<![^\W_])(?:manual|handbook|guide|book|documentation|handbuch|manuel|manuale|handleiding"
    r"|руководство)(?:[-_ ]v?\d[\d.]*)?$|手册$|マニュアル$",
    re.IGNORECASE,
)
_TITLE_BREAK = re.compile(r" [-–—|·»] |: ")


def linked_files(data: bytes, url: str) -> list[int]:
    """Hashes of the first files that a file links to. Chapters all link to their contents."""
    if not is_file_address(url):
        return []
    names = dict.fromkeys(_LINKS_TO_A_FILE.findall(data, 0, _SEARCHED_BYTES))
    return [_hash(urljoin(url, name.decode())) for name in [*names][:_MOST_LINKS]]


def are_of_one_work(a: Source, b: Source) -> bool:
    """By their links, the names of their folders and files, or their titles."""
    return not _signs(a).isdisjoint(_signs(b))


def _signs(source: Source) -> set[object]:
    """What a file has in common with the other parts of its work, and with no other file."""
    if not is_file_address(source.url):
        return set()
    path = PurePosixPath(unquote(source.url))
    signs: set[object] = {_hash(source.url), *source.linked_files}
    given = path.parents[: len(PurePosixPath(source.path).parts) - 1 if source.path else 1]
    signs.update(folder for folder in given if _NAMES_A_WORK.search(folder.name))
    if chapter := _CHAPTER.search(path.stem) or _CHAPTER.match(source.title):
        signs.add((path.parent, chapter.string[: chapter.start()]))
    elif _IN_READING_ORDER.fullmatch(path.name):
        signs.add((path.parent, ""))
    names = filter(_NAMES_A_WORK.search, _TITLE_BREAK.split(source.title))
    return signs | {(path.parent, name) for name in names}


def _hash(url: str) -> int:
    return zlib.crc32(unquote(url).encode())
